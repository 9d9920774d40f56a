"""Pictures and widgets for notebooks. Algorithms return data, and these draw it."""

from importlib.util import find_spec

from minibpe.errors import MinibpeError

if not find_spec("anywidget"):
    raise MinibpeError('The views need anywidget. In the project folder: pip install ".[course]"')

from minibpe.views import draw
from minibpe.views.language_names import language_name
from minibpe.views.live.attention import show_attention
from minibpe.views.live.chat import ChatPlayground, show_chat
from minibpe.views.live.comparison import compare
from minibpe.views.live.next_token import NextToken, show_next_tokens
from minibpe.views.live.own_playground import OwnPlayground
from minibpe.views.live.pipeline import Pipeline
from minibpe.views.live.playground import Playground
from minibpe.views.live.split_pattern import show_split
from minibpe.views.live.utf8 import show_utf8
from minibpe.views.live.view import LiveView
from minibpe.views.live.workbench import Workbench
from minibpe.views.picture import Picture
from minibpe.views.pictures.characters import show_graphemes, show_readings
from minibpe.views.pictures.id_tables import show_batch, show_token_file
from minibpe.views.pictures.labels import show_labels
from minibpe.views.pictures.lattice import show_lattice
from minibpe.views.pictures.real_tokenizers import show_byte_spelling, show_cut
from minibpe.views.pictures.rows import show_neighbours, show_rows
from minibpe.views.pictures.source import show_source
from minibpe.views.pictures.tokens import show_stages, show_tokens
from minibpe.views.pictures.vectors import plot_heat_maps, plot_map
from minibpe.views.steppers.encode import EncodeStepper
from minibpe.views.steppers.fast_trainer import show_pair_index, training_work
from minibpe.views.steppers.lattice import LatticeStepper
from minibpe.views.steppers.match import MatchStepper
from minibpe.views.steppers.merge import MergeStepper
from minibpe.views.steppers.pruning import PruningStepper
from minibpe.views.steppers.stepper import Frame, Stepper
from minibpe.views.steppers.windows import WindowStepper

__all__ = [
    "ChatPlayground",
    "EncodeStepper",
    "Frame",
    "LatticeStepper",
    "LiveView",
    "MatchStepper",
    "MergeStepper",
    "NextToken",
    "OwnPlayground",
    "Picture",
    "Pipeline",
    "Playground",
    "PruningStepper",
    "Stepper",
    "Workbench",
    "WindowStepper",
    "compare",
    "draw",
    "language_name",
    "plot_heat_maps",
    "plot_map",
    "show_attention",
    "show_batch",
    "show_byte_spelling",
    "show_chat",
    "show_cut",
    "show_graphemes",
    "show_labels",
    "show_lattice",
    "show_neighbours",
    "show_next_tokens",
    "show_pair_index",
    "show_readings",
    "show_rows",
    "show_source",
    "show_split",
    "show_stages",
    "show_token_file",
    "show_tokens",
    "show_utf8",
    "training_work",
]
