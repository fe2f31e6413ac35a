"""From a decoded message to tokens, a vocabulary and a sparse matrix."""
