// The recording as JSON. `mindfield_scenario::recording` and `figure` say what each field means.

type Point = [x: number, y: number];
type Segment = [Point, Point];

interface MapView {
  bounds: Segment;
  frame: Point[];
  walls: Segment[];
  solids: Point[][];
  cover: Segment[];
  doors: [ends: Segment, open: boolean][];
  terrain: [kind: string, outline: Point[]][];
  rooms: [name: string, inside: Point][];
  places: [name: string, at: Point][];
  routes: [name: string, points: Point[]][];
}

type BufferChange = [time: number, buffer: string, contents: string];

interface MindLog {
  firings: [time: number, production: string][];
  buffers: BufferChange[];
  busy: [module: string, spans: [start: number, end: number][]][];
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

type Shape =
  | { shape: "line"; points: Point[]; weight: number; label: string }
  | { shape: "circle"; centre: Point; radius: number; label: string }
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
  /** An index into the agents. */
  agent: number | null;
  follow: boolean;
  /** Which of the built-in parts are shown. */
  shown: Record<"cones" | "trails" | "names" | "signals" | "places", boolean>;
  /** Which of the recording's layers are shown. */
  layers: boolean[];
}
