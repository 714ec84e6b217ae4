"""The tools that kernels are written with: compilation, vectors and pointers."""
