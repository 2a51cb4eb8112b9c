"""Models: parameters in, the distribution of yes/no answers for any order out."""
