"""What the chains of STConVM and MENDER share."""
