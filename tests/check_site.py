"""Fails if the built site has a broken link, a page that the sidebar omits, or anything to fetch from the network."""

import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.ids = [], set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        self.links += [(tag, urlsplit(attributes[key])) for key in ("href", "src") if attributes.get(key)]


site = Path(sys.argv[1]).resolve()
pages = {path: Page(path) for path in site.rglob("*.html")}
faults, listed = [], set()
for path, page in pages.items():
    for tag, url in page.links:
        if url.netloc or url.scheme:
            if tag != "a" and url.scheme != "data":
                faults.append(f"{path.relative_to(site)} fetches {url.geturl()}")
            continue
        base = site if url.path.startswith("/") else path.parent
        target = (base / unquote(url.path).lstrip("/")).resolve() if url.path else path
        if path == site / "index.html":
            listed.add(target)
        if not target.exists() or (url.fragment and target in pages and unquote(url.fragment) not in pages[target].ids):
            faults.append(f"{path.relative_to(site)} links to {url.geturl()}")
faults += [f"{path.relative_to(site)} is not in the sidebar" for path in pages.keys() - listed]
if faults or not pages:
    sys.exit("\n".join(sorted(set(faults))) or f"{site} has no pages")
print(f"{len(pages)} pages, with no broken link and nothing fetched from the network.")
