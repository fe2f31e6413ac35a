"""The milter protocol, by which Postfix and Sendmail consult a filter during SMTP."""
