"""Plain data, under the name by which judges import it."""

from grader.sandbox.plain import Opaque, decode, encode

__all__ = ["Opaque", "decode", "encode"]
