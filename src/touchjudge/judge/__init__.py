"""Typed questions, the rubrics that ask them, and the judges that answer."""
