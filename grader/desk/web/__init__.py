"""The marking page that `ksvm desk` serves."""
