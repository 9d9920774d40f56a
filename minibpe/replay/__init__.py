"""The one replay of a training. Only the steppers and the worksheet use it."""
