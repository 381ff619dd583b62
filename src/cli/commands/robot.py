"""`plystorm robot`: tic-tac-toe on a real table.

The extra is imported inside the commands, so that the help and all other commands work without it.
"""

import json
import signal
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from plystorm.cli.board_view import describe, draw_board
from plystorm.cli.options import EngineOptions, RequestOptions, with_option_groups
from plystorm.cli.terminal import (
    FAILURE,
    INTERRUPTED,
    complain,
    error_reply,
    keep_earlier,
    note,
    show,
)
from plystorm.display.phrases import printable, verdict
from plystorm.errors import RequestError, SetupError
from plystorm.protocol.reply import Reply
from plystorm.robot.errors import ArmError, NoMoreFrames, Unreadable, Unsafe
from plystorm.robot.simulation.faults import SimulatedFault

app = typer.Typer(help="Tic-tac-toe on a table, with a camera and an arm.", no_args_is_help=True)

CalibrationFile = Annotated[
    Path | None, typer.Option("--calibration", help="Default: robot.json under PLYSTORM_HOME.")
]
ArmPort = Annotated[
    str | None, typer.Option("--arm", metavar="PORT", help="The myCobot's, such as /dev/ttyUSB0.")
]
Baud = Annotated[int, typer.Option(min=1, help="115200 for the M5 model, 1000000 for the Pi.")]


@app.command()
def mat(file: Annotated[Path, typer.Argument(help="A .pdf or .png.")] = Path("mat.pdf")) -> None:
    """Write the mat, to print on A4 or Letter."""
    with _explained():
        from plystorm.robot.mat import save_mat

        keep_earlier(file)
        save_mat(file)
    show(
        f"{printable(str(file))}: print it at actual size, and check that the grid is 150 mm wide."
    )


@app.command()
@with_option_groups
def read(
    image: Annotated[Path, typer.Argument(help="A photo of the mat.", show_default=False)],
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")] = False,
    save: Annotated[Path | None, typer.Option(help="Save it with the reading drawn on.")] = None,
    to_move: Annotated[
        str | None, typer.Option(help="X (yellow) or O (green). Default: who has fewer cubes.")
    ] = None,
    calibration: CalibrationFile = None,
    engine: EngineOptions,
) -> None:
    """Read the board from a photo, and give the best move. Yellow is X, and green is O."""
    with error_reply(as_json), _explained():
        from plystorm.robot.board_diff import impossible
        from plystorm.robot.calibration import load_calibration
        from plystorm.robot.pictures import load_picture, save_picture
        from plystorm.robot.vision.overlay import annotate
        from plystorm.robot.vision.reading import read_board

        if save and save.exists() and image.exists() and save.samefile(image):
            raise typer.BadParameter("--save would overwrite the photo")
        reading = read_board(load_picture(image), load_calibration(calibration).colours)

        def keep(move: str | None, caption: str) -> None:
            if save:
                keep_earlier(save)
                save_picture(annotate(reading.picture, reading.pose, reading, move, caption), save)

        try:
            with engine.open() as opened:
                reply = opened.analyze(reading.board, to_move=to_move, timeout=engine.timeout)
        except RequestError as error:
            if error.code != "bad_board":
                raise
            keep(None, error.message)
            raise RequestError(error.code, error.field, impossible(reading.board, error)) from None
        keep(reply.move, verdict(reply))
    show(json.dumps(reply) if as_json else describe(reply))


@app.command()
def calibrate(
    camera: Annotated[str, typer.Option(help="A camera's number or device, or a photo.")] = "0",
    port: ArmPort = None,
    baud: Baud = 115200,
    calibration: CalibrationFile = None,
) -> None:
    """Sample the cubes' colours and, with --arm, teach the arm where the mat and the bin are."""
    with _explained():
        from plystorm.robot import teaching
        from plystorm.robot.arm.driver import SerialLink
        from plystorm.robot.calibration import (
            Calibration,
            default_path,
            load_calibration,
            save_calibration,
        )
        from plystorm.robot.vision.camera import Camera, open_source

        path = calibration or default_path()
        layout = load_calibration(path).arm if path.exists() and not port else None
        with closing(open_source(camera, photos=True)) as source:
            if isinstance(source, Camera):
                _ask(teaching.COLOUR_SETUP)
                source.flush()
            colours = teaching.sample_colours(source.read().picture)
        if port:
            with closing(SerialLink(port, baud)) as link:
                layout = teaching.teach_layout(link, _ask)
        keep_earlier(path)
        save_calibration(Calibration(colours, layout), path)
    hues = f"hues of {colours.yellow:.0f} and {colours.green:.0f} degrees"
    show(f"{printable(str(path))}: saved {hues}{', and the places for the arm' if port else ''}.")


@app.command()
@with_option_groups
def play(
    *,
    camera: Annotated[
        str | None, typer.Option(help="A camera's number or device, or a video file. Default: 0.")
    ] = None,
    port: ArmPort = None,
    baud: Baud = 115200,
    pump: Annotated[int, typer.Option(min=1, max=2, help="The suction pump's version.")] = 2,
    calibration: CalibrationFile = None,
    first: Annotated[Literal["person", "robot"], typer.Option(help="Who begins.")] = "person",
    level: Annotated[int | None, typer.Option(help="From 1 to 10, best play (default).")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Repeats the choices of a level and of the simulated player.")
    ] = None,
    view: Annotated[
        bool | None, typer.Option(help="Serve a live view to a browser. Default: with a camera.")
    ] = None,
    view_port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any free one.")] = 0,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Simulate the camera, the arm and the person.")
    ] = False,
    mishap: Annotated[
        list[SimulatedFault] | None, typer.Option(help="Something to go wrong in the simulation.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="End with the final position's reply as JSON.")
    ] = False,
    engine: EngineOptions,
) -> None:
    """Play a game: you have the yellow cubes. With no --arm, you place the green ones too."""
    if simulate and (camera or port or calibration):
        raise typer.BadParameter("--simulate brings its own camera, arm and calibration")
    if mishap and not simulate:
        raise typer.BadParameter("--mishap needs --simulate")
    with error_reply(as_json), _explained(), ExitStack() as stack:
        from plystorm.robot.game import GameMessage
        from plystorm.robot.mat import GREEN, YELLOW
        from plystorm.robot.session import RobotSession
        from plystorm.robot.vision.camera import Camera
        from plystorm.robot.vision.live_view import LiveView

        strength = RequestOptions().checked(level=level, seed=seed)
        # A `kill` or a closed terminal must stop the arm, as Ctrl-C does.
        for each in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
            stack.callback(signal.signal, each, signal.signal(each, signal.default_int_handler))
        if simulate:
            session = RobotSession.simulated(seed or 0, mishap or ())
        else:
            session = RobotSession.real(camera or "0", port, baud, pump, calibration)
        stack.enter_context(closing(session))
        opened = stack.enter_context(engine.open())
        if view or (view is None and (isinstance(session.source, Camera) or view_port)):
            session.view = LiveView(view_port)
            note(f"Live view: {session.view.url}")

        def analyze(board: str, to_move: str | None) -> Reply:
            return opened.analyze(strength, board=board, to_move=to_move, timeout=engine.timeout)

        def tell(message: GameMessage) -> None:
            (note if as_json else show)(printable(message.text))

        reply = session.play(analyze, tell, YELLOW if first == "person" else GREEN)
    show(json.dumps(reply) if as_json else draw_board(reply))


def _ask(instruction: str) -> None:
    typer.prompt(f"{instruction}, then press Enter", "", show_default=False, err=True)


@contextmanager
def _explained() -> Iterator[None]:
    """Turns what can go wrong at the table into messages and exit statuses."""
    try:
        yield
    except Unreadable as error:
        raise RequestError("bad_picture", None, str(error)) from None
    except Unsafe as error:
        raise RequestError("bad_calibration", None, str(error)) from None
    except ImportError as error:
        raise SetupError(
            f"This needs the extra `robot` ({error}). In the checkout: pip install '.[robot]'"
        ) from None
    except (ArmError, NoMoreFrames, KeyboardInterrupt) as error:
        complain("\n".join([str(error) or "interrupted", *getattr(error, "__notes__", ())]))
        raise typer.Exit(INTERRUPTED if isinstance(error, KeyboardInterrupt) else FAILURE) from None
