"""What is stored about a class: results, people's marks, settings and the gradebook."""
