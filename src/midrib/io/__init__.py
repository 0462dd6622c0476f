"""Point-cloud files of every format, to and from one Cloud."""

from midrib.io.clouds import CloudFile, read, write
from midrib.io.copies import write_labelled
from midrib.io.formats import SUFFIXES
from midrib.io.parts import part_files, read_parts

__all__ = ["SUFFIXES", "CloudFile", "part_files", "read", "read_parts", "write", "write_labelled"]
