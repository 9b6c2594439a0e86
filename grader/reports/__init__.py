"""Pages and tables. They are written from the records, and never change them."""
