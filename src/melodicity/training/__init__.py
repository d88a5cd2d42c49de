"""Training on a user's labels. Each method's own fitting is in its folder of `methods`."""
