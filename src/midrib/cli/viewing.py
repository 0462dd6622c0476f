"""`midrib view`: an Open3D window, with its legend in the terminal."""

import os
import sys
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from midrib.cli.terminal import reporting
from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.files import atomic
from midrib.io.copies import make_room
from midrib.io.open3d_clouds import import_open3d
from midrib.report.layers import Layer
from midrib.report.views import ViewOptions, Views
from midrib.settings import parse, suggestion

_NO_SCREEN = "there is no screen for a window; save a picture with --screenshot FILE.png, under xvfb-run"


def view_file(path: Path, options: dict[str, Any], screenshot: Path | None) -> None:
    chosen = parse(ViewOptions, options, "options")
    if screenshot and screenshot.suffix.lower() != ".png":
        raise MidribError(f"{screenshot}: a screenshot is a PNG; end its name in .png")
    # Open3D would open a window that nobody can see or close.
    if sys.platform == "linux" and not (screenshot or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}):
        raise MidribError(_NO_SCREEN)
    with reporting():
        layers = Views(path, chosen).layers()
    first = chosen.show or next(iter(layers))
    if first not in layers:
        remedy = "give the true labels with --truth" if first == "errors" else suggestion(first, list(layers))
        raise MidribError(f"{path}: has no layer '{first}'; {remedy}")
    layers[first]()
    _open_window(path.name, {first: layers[first]} | layers, screenshot)


def _open_window(title: str, layers: dict[str, Callable[[], Layer]], screenshot: Path | None) -> None:
    open3d = import_open3d()
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    window, names = open3d.visualization.VisualizerWithKeyCallback(), cycle(layers)
    if not window.create_window(title, 1280, 800, visible=not screenshot):
        raise MidribError(_NO_SCREEN)

    def show_next(window: Any, reset_view: bool = False) -> None:
        layer = layers[name := next(names)]()
        window.clear_geometries()
        window.add_geometry(Cloud(layer.xyz, {"rgb": layer.colours}).to_open3d(), reset_view)
        _print_legend(name, layer)

    show_next(window, reset_view=True)
    window.get_render_option().point_size = 2
    camera = window.get_view_control()
    camera.set_front([0.35, -0.75, 0.55])
    camera.set_up([0, 0, 1])
    camera.set_zoom(0.65)
    if screenshot:
        make_room(screenshot)
        with atomic(screenshot) as draft:
            window.capture_screen_image(str(draft), do_render=True)
    else:
        window.register_key_callback(ord(" "), show_next)
        window.run()
    window.destroy_window()


def _print_legend(name: str, layer: Layer) -> None:
    line = Text(f"{name}:")
    for meaning, colour in layer.legend.items():
        line.append("  ■ ", Style(color=Color.from_rgb(*255 * np.array(colour)))).append(meaning)
    Console(soft_wrap=True).print(line)
