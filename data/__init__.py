"""The tables that ship with lattice_nb. README.md beside this file gives their origins."""
