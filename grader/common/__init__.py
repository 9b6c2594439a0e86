"""What every package needs. It imports none of them."""
