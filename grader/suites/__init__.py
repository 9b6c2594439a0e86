"""One pytest file per notebook. Students never receive these."""
