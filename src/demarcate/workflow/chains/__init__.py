"""The steps of each method, from files to files, and the plan that joins them."""
