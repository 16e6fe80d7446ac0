"""An autograded homework kit for unsupervised learning."""
