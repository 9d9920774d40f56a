const sections = [{"lesson": "kept", "page": "kept.html", "anchor": "", "heading": "kept", "text": "text "}];
