"""Redraw the README's picture from the 3D view in the demo's report. It needs Chromium."""

import io
import shutil
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

LAYERS = {
    "colour": "A simulated town",
    "medial radius": "Its interior medial radii",
    "prediction": "Its predicted labels",
}

figure = Figure(figsize=(12, 3.4), layout="constrained")
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
    )
    page = browser.new_page(viewport={"width": 900, "height": 700})
    page.set_default_timeout(120_000)
    page.goto(Path("results/demo/mat_rs/report.html").absolute().as_uri())
    for axes, (layer, title) in zip(figure.subplots(1, len(LAYERS)), LAYERS.items(), strict=True):
        page.get_by_role("button", name=layer, exact=True).click()
        page.wait_for_selector(f'#cloud[data-shown$=": {layer}"]')
        axes.imshow(imread(io.BytesIO(page.locator("#cloud").screenshot()))[20:-10, 70:-70])
        axes.set_title(title)
        axes.set_axis_off()
figure.savefig(Path(__file__).with_name("demo.jpg"), dpi=140)
