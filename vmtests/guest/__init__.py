"""Boots real kernels in QEMU, and runs shell scripts in them."""
