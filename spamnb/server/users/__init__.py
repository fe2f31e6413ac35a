"""A model for each user: whose it is, and how it works on top of the site's."""
