// The recording as JSON. `mindfield_scenario::recording` and `figure` say what each field means.

type Point = [x: number, y: number];
type Segment = [Point, Point];

interface MapView {
  bounds: Segment;
  frame: Point[];
  walls: Segment[];
  solids: Point[][];
  cover: Segment[];
  windows?: Segment[];
  doors: [ends: Segment, open: boolean][];
  terrain: [kind: string, outline: Point[]][];
  rooms: [name: string, inside: Point][];
  places: [name: string, at: Point][];
  routes: [name: string, points: Point[]][];
}

type BufferChange = [time: number, buffer: string, contents: string];

interface Order {
  time: number;
  buffer: string;
  text: string;
  production: string | null;
  busy: boolean;
}

interface MindLog {
  firings: [time: number, production: string][];
  buffers: BufferChange[];
  busy: [module: string, spans: [start: number, end: number][]][];
  orders?: Order[];
  full_at?: number;
}

interface AgentView {
  name: string;
  side: number;
  kind: string;
  radius: number;
  field_of_view: number;
  sight_range: number;
  flies: boolean;
  rules: string[];
  mind: MindLog | null;
  played?: boolean;
}

type Pose = [x: number, y: number, heading: number, health: number, suppression: number, stance: number];

type Happening = { time: number; by: number } & (
  | { event: "shot"; line: Segment; aimed: boolean }
  | { event: "hit"; victim: number; fatal: boolean }
  | { event: "throw"; line: Segment }
  | { event: "blast"; at: Point; radius: number }
  | { event: "door"; door: number; open: boolean }
  | { event: "signal"; how: string; to: number[]; text: string }
);

type HeatCell = [x: number, y: number, side: number, heat: number];

type CloudPoint = [x: number, y: number, weight: number];

type Shape =
  | { shape: "line"; points: Point[]; weight: number; label: string }
  | { shape: "circle"; centre: Point; radius: number; label: string }
  | { shape: "cloud"; points: CloudPoint[]; label: string }
  | { shape: "heat"; cells: HeatCell[] };

interface Series {
  label: string;
  /** A value of `null` means none until the next point. */
  points: [time: number | null, value: number | null][];
  intervals?: [low: number | null, high: number | null][];
}

interface Layer {
  name: string;
  frames: { time: number; shapes: Shape[] }[];
  series: Series[];
}

interface Recording {
  version: number;
  title: string;
  command?: string;
  map: MapView;
  sides: string[];
  /** Each side's colour, which the page adds. */
  colours: number[];
  agents: AgentView[];
  frames: { time: number; bodies: Pose[] }[];
  events: Happening[];
  layers: Layer[];
  metrics: Record<string, number | null>;
  productions?: [file: string, name: string, text: string][];
}

/** All that the viewer has chosen. Whatever is on the screen follows from this and the camera. */
interface Choices {
  time: number;
  playing: boolean;
  speed: number;
  /** An index into the agents, or into a model's runs. */
  agent: number | null;
  /** The order whose production is shown in place of the last one. */
  cause: Order | null;
  /** The part of a run that the slider covers, if not all of it. */
  stretch: Point | null;
  follow: boolean;
  /** Which of the built-in parts are shown. */
  shown: Record<"cones" | "trails" | "names" | "signals" | "places", boolean>;
  /** The names of the recording's layers that are switched off. */
  hiddenLayers: Set<string>;
}

/** An agent, or a model in one run. */
interface Thinker {
  /** What the address calls it. */
  name: string;
  mind: MindLog | null;
  textOf(production: string): string | undefined;
}

/** Keys, what they do, and doing it: the first key goes one way (-1), and the second the other (1). */
type Binding = [keys: string[], meaning: string, action: (way: number, shift: boolean) => void];

// A recording of laboratory models. `mindfield_runtime::modules::replay` says what each field means.

type Frame = [left: number, top: number, width: number, height: number];

interface WindowView {
  title: string;
  frame: Frame;
  items: {
    shape: "text" | "button" | "image" | "line";
    frame: Frame;
    text: string;
    colour: string;
    font: [size: number, advance: number, lineHeight: number];
  }[];
}

interface Feature {
  name: string;
  at: Point;
  new_until: number;
  slots: [slot: string, value: string][];
}

interface ModelBody {
  focus: Point | null;
  eye: Point | null;
  cursor: Point | null;
  fingers: Point[];
  attended: [feature: string, until: number][];
}

type Conflict = [time: number, rivals: [name: string, utility: number][], count: number, selected: number | null];

interface Retrieval {
  time: number;
  until: number;
  request: string;
  chunk: string | null;
  threshold: number;
  count: number;
  candidates: [chunk: string, parts: number[] | null][];
}

interface ModelRun {
  number: number;
  model: string;
  start: number;
  end: number;
  mind: MindLog;
  productions: [name: string, text: number][];
  conflicts: Conflict[];
  retrievals: Retrieval[];
  screens: [time: number, windows: WindowView[]][];
  visicons: [time: number, features: Feature[]][];
  bodies: [time: number, body: ModelBody][];
  responses: [time: number, signal: string, detail: string][];
  bold: { times: number[]; buffers: [buffer: string, values: number[]][] };
}

interface ModelRecording {
  title: string;
  command: string;
  runs: ModelRun[];
  texts: string[];
  full_at: [run: number, time: number] | null;
  keyboard: [name: string, column: number, row: number][];
}

// What a game's page is sent. `mindfield::live` says what each field means.

interface Briefing {
  title: string;
  map: MapView;
  tick: number;
  own: AgentView;
  team: Record<number, string>;
  signals: string[];
}

type Stance = "standing" | "crouching" | "prone";

interface Sighting {
  agent: number;
  position: Point;
  heading: number;
  stance: Stance;
  up: boolean;
  in_view: boolean;
}

interface Percepts {
  own: {
    position: Point;
    heading: number;
    stance: Stance;
    strain: [suppression: number, injury: number, fatigue: number];
    ammunition: number;
    grenades: number;
    weapon_busy: boolean;
  };
  sightings: Sighting[];
  sounds: { kind: string; friend: boolean; position: Point; loudness: number }[];
}

interface Turn {
  time: number;
  up: boolean;
  percepts: Percepts;
  relations: ("friend" | "enemy" | "neutral" | "unknown")[];
  doors: boolean[];
  messages: string[];
  remark: string | null;
  fired_at: Point | null;
}
