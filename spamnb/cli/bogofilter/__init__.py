"""`spamnb-bogofilter`: bogofilter's command line, on our scorer and trainer."""
