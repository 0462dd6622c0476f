"""The commands and their help. Each imports what it needs when it runs, so that help is instant."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Exit, Option, Typer, echo
from typer.core import TyperCommand

app = Typer(
    help="Label every point of a 3D scan.",
    epilog="To start: midrib train FOLDER -o model.midrib, then midrib predict model.midrib IN -o OUT.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

File = Annotated[Path, Argument(help="LAS, LAZ, COPC, PLY, PCD, E57, text, Parquet or NumPy.")]
Columns = Annotated[
    str | None,
    Option(metavar="NAMES", help="The columns of text or an array, such as x,y,z,intensity; _ skips one."),
]
LabelField = Annotated[str | None, Option(metavar="NAME", help="The field of class codes, if not the usual.")]
Units = Annotated[
    str | None,
    Option(metavar="UNIT", help="m, cm, mm, ft, us_ft, degrees, or metres per unit, whatever the CRS says."),
]
Up = Annotated[
    str | None, Option(metavar="AXIS", help="The axis that points up: x, y, z, -x, -y, -z or auto.")
]
Scene = Annotated[Literal["outdoor", "indoor"], Option(help="Decides which side of a surface is open.")]
TilePoints = Annotated[
    int | None, Option(metavar="N", help="Points worked on at once, 4000000 by default. Memory follows this.")
]
Cores = Annotated[int | None, Option(metavar="N", min=1, help="Use no more cores than this.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only warnings and errors.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        echo(f"midrib {version('midrib')}")
        raise Exit


@app.callback()
def _common(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


@app.command()
def info(
    file: Annotated[Path, Argument(help="A point cloud, or a model file.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON, for programs.")] = False,
    label_field: LabelField = None,
    columns: Columns = None,
) -> None:
    """Say what a cloud or a model holds."""
    from midrib.cli.info import print_info
    from midrib.cli.terminal import reporting

    with reporting(quiet=as_json):
        print_info(file, as_json, label_field, _listed(columns))


@app.command()
def features(
    file: File,
    out: Annotated[Path, Option("--out", "-o", help="The copy, in any format that can be written.")],
    scene: Scene = "outdoor",
    radius: Annotated[
        float | None, Option(help="Where balls start, in metres; 64 spacings by default.")
    ] = None,
    planar_deg: Annotated[float, Option(help="A ball's first contact needs this separation angle.")] = 34.4,
    preserve_deg: Annotated[float, Option(help="Its later contacts need this one.")] = 28.6,
    k: Annotated[int, Option(help="Points in the plane fit for each normal.")] = 16,
    orientation: Annotated[
        Literal["free_space", "spanning_tree", "file"], Option(help="With 'file', its own normals are used.")
    ] = "free_space",
    units: Units = None,
    up: Up = None,
    columns: Columns = None,
    tile_points: TilePoints = None,
    cores: Cores = None,
    quiet: Quiet = False,
) -> None:
    """Copy a cloud with its normals, medial balls and sheets.

    Adds nx, ny, nz, height_above_ground and, for the interior and the exterior ball of each point, its
    radius, separation angle, bisector, validity, sheet and cluster. Lengths are metres.
    """
    options = _options(locals(), "file", "out")
    from midrib.cli.copying import write_features

    write_features(file, out, options, cores, quiet)


@app.command()
def train(
    dataset: Annotated[Path, Argument(help="A folder with dataset.yaml, train/ and perhaps val/ and test/.")],
    out: Annotated[Path, Option("--out", "-o", help="The model file to write.")],
    experiment: Annotated[str, Option("--experiment", "-e", metavar="NAME", help="The recipe.")] = "best",
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting, such as training.steps=4000 or seed=1."),
    ] = None,
    cores: Cores = None,
    quiet: Quiet = False,
) -> None:
    """Train a model on a folder of labelled clouds.

    dataset.yaml names the classes by their codes in the files:

    \b
        scene: outdoor    # or indoor
        classes:
          ground: [2]
          vegetation: [3, 4, 5]
          building: [6]

    Every step is cached in results/ under the current folder, so a run that was stopped or changed does only
    what is left. If there is a test/ folder, the model is scored on it.
    """
    from midrib.cli.training import train_model

    train_model(dataset, out, experiment, changes or [], cores, quiet)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A model file, from midrib train.")],
    inputs: Annotated[list[Path], Argument(metavar="IN...", help="Clouds, or folders of them.")],
    out: Annotated[str, Option("--out", "-o", metavar="PATH", help="A file for one cloud, else a folder.")],
    probabilities: Annotated[bool, Option("--probabilities", help="Add a field for each class.")] = False,
    only_unclassified: Annotated[
        bool, Option("--only-unclassified", help="Label only the points with code 0 or 1.")
    ] = False,
    keep: Annotated[
        list[str] | None, Option(metavar="CLASSES", help="Leave these codes or classes alone, as in 2,9.")
    ] = None,
    relabel_noise: Annotated[
        bool, Option("--relabel-noise", help="Label LAS classes 7 and 18 too, which otherwise stay.")
    ] = False,
    fill_missing: Annotated[
        bool, Option("--fill-missing", help="Go on without a channel that the model was trained on.")
    ] = False,
    units: Units = None,
    up: Up = None,
    label_field: LabelField = None,
    columns: Columns = None,
    tile_points: TilePoints = None,
    cores: Cores = None,
    quiet: Quiet = False,
) -> None:
    """Write labelled copies of clouds.

    A copy has every point in its place, with your own class codes and a confidence, and is otherwise
    unchanged. E57 and COPC become LAZ. The input is never overwritten.
    """
    options = _options(locals(), "model", "inputs", "out") | {"keep": _listed(",".join(keep or []))}
    from midrib.cli.copying import write_labels

    write_labels(model, inputs, out, options, cores, quiet)


class _Verbatim(TyperCommand):
    """Passes its arguments on as they are, `--` included."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        if arguments in (["-h"], ["--help"]):
            return super().parse_args(context, arguments)
        context.args = arguments
        return arguments


@app.command(cls=_Verbatim)
def run(context: Context) -> None:
    """Run the Snakemake workflow in this folder.

    All arguments go to Snakemake:

    \b
        midrib run results/demo/mat_rs/metrics.csv
        midrib run results/mine/rgb/metrics.csv --config data=/scans
        midrib run label --config model=model.midrib clouds=tiles out=labelled
    """
    from midrib.cli.workflow import hand_over

    hand_over(context.args)


@app.command()
def view(
    file: File,
    show: Annotated[
        str | None,
        Option(metavar="LAYER", help="labels, colour, errors, balls, sheets, height, or any field."),
    ] = None,
    truth: Annotated[Path | None, Option(help="The same points with their true labels, for errors.")] = None,
    model: Annotated[Path | None, Option(help="A model, for class names and merged codes.")] = None,
    screenshot: Annotated[Path | None, Option(help="Save a PNG and close the window.")] = None,
    scene: Scene = "outdoor",
    units: Units = None,
    up: Up = None,
    label_field: LabelField = None,
    columns: Columns = None,
) -> None:
    """Look at labels, errors, medial balls or sheets in 3D.

    The space bar goes to the next layer. Needs Open3D: pip install 'midrib[view]'.
    """
    options = _options(locals(), "file", "screenshot")
    from midrib.cli.viewing import view_file

    view_file(file, options, screenshot)


def _options(arguments: dict[str, Any], *positional: str) -> dict[str, Any]:
    """Return a command's arguments as the library takes them."""
    options = {
        name: value for name, value in arguments.items() if name not in (*positional, "cores", "quiet")
    }
    return options | {"columns": _listed(options["columns"])}


def _listed(text: str | None) -> list[str] | None:
    return [part.strip() for part in text.split(",")] if text else None
