"""One definition per score."""
