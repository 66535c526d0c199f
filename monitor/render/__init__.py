"""A verdict as HTML, text, a chart and exports."""
