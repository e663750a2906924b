// The API's documents, as far as the editor reads them. Their twins are in compositor/scene and queries.py.

type Point = [number, number];
type Rect = [x: number, y: number, width: number, height: number];
/** Top left, top right, bottom right, bottom left. */
type Quad = Point[];
/** 3 × 3, row by row. */
type Matrix = number[];

// biome-ignore lint/suspicious/noExplicitAny: these values are described by a schema read at run time.
type Json = any;
type Fields = Record<string, Json>;
type Layer = Fields & { id: string; layers?: Layer[] };
type Scene = Fields & { layers: Layer[] };
type Kind = "image" | "fill" | "text" | "qr" | "layers" | "adjust";
type Output = "color" | "ids" | "depth";

type Session = import("./scene/session.js").Session;
/** A layer's id, or null for the scene itself. */
type Owner = string | null;

/** An event of a control. */
interface Input {
  target: HTMLInputElement;
}

interface Reply {
  status: number;
  body: ArrayBuffer;
  header(name: string): string | null;
}

type Table = import("./data/table.js").Table;

interface Stored {
  id: string;
  name: string | null;
  revision: number;
  scene: Scene;
}

interface Placed {
  id: string;
  groups: string[];
  number: number | null;
  width: number;
  height: number;
  corners: Quad;
  origin: Matrix;
  /** The engine has not placed it yet. */
  isGuess?: boolean;
}

interface Layout {
  width: number;
  height: number;
  layers: Placed[];
}

interface Finding {
  kind: string;
  layer: string;
  box: Rect;
  message: string;
}

interface Hit {
  depth: number;
  layer: string;
  groups: string[];
}

/** A scene with all the edits made to it here, stored or not, and its layers indexed by id. */
interface Doc {
  id: string;
  scene: Scene;
  /** The scene as the named size on show has it, or else `scene` itself. */
  sized: Scene;
  /** That at the time of the view, with pixels for shares of the canvas. `layers` are those of this. */
  pose: Scene;
  view: View;
  width: number;
  height: number;
  layers: Map<string, Layer>;
  placed: Map<string, Placed>;
  /** Whether `placed` is the engine's answer for this very scene, and not what is left of an earlier one. */
  isMeasured: boolean;
}

/** How a scene is shown, which is no part of it. */
interface View {
  /** A table's row: merge patches by layer id. */
  overrides: Fields;
  /** Its values for the scene's variables. With null the samples show. */
  data: Fields | null;
  /** The name of one of the scene's sizes, or such as 1080x1350. */
  size: string | null;
  /** In seconds. */
  time: number;
}

/** The own fields of a scene and of each layer, by a key that a rename keeps. Layers name each other by key. */
type Ledger = Map<string, Fields>;

/** For `layers`, the values are lists of keys. */
interface FieldChange {
  key: string;
  name: string;
  from?: Json;
  to?: Json;
}

/** One edit as plain data. */
type Edit = FieldChange[];

/** What a gesture does to one layer: the fields that it sets, and where its box then lies on the canvas. */
interface Change {
  id: Owner;
  fields: Fields;
  corners?: Quad;
}

/** An edit that is shown but not yet stored. */
interface Preview {
  changes: Change[];
  /** The x and the y that it has snapped to. */
  guides?: (number | null)[];
  caption?: string;
}

interface Notice {
  text: string;
  /** What it is about, such as a file's name. */
  subject?: string;
  failed?: boolean;
  progress?: number;
  /** It stays until whatever showed it takes it away. */
  lasting?: boolean;
  action?: [label: string, run: () => unknown];
}

/** A value in the properties panel that cannot be stored. */
interface Mistake {
  field: Field;
  /** What was typed, if anything was. */
  text?: string;
  message: string;
}

/** One value in the form, with the way to change it. */
interface Field {
  name: string;
  /** The captions that lead to it, which name its control for a screen reader. */
  path: string[];
  schema: Json;
  value: Json;
  required?: boolean;
  /** One of several values on a line. */
  isPart?: boolean;
  isSliding?: boolean;
  /** What applies while it is not set, where the schema cannot say. */
  fallback?: Json;
  /** Values to start from, by field name. The first of the right type is taken. */
  presets: Record<string, Json[] | (() => Promise<Json[]>)>;
  /** The scene that it belongs to, whether or not that is still the open one. */
  session: Session;
  /** Whether the panel still shows it. */
  isShown(): boolean;
  /** Selects its layer, if that is still in the open scene. */
  show(): void;
  /** Null removes it. */
  apply(change: (old: Json) => Json, how: Applying): void;
}

interface Applying {
  /** The part that was worked, beside which a refusal is shown. */
  source: Field;
  /** What was typed there. */
  text?: string;
  /** The file that was uploaded for it. */
  asset?: { width: number; height: number; depth?: boolean };
  /** A slider's change is only shown until it is let go. A run of typing is one edit. */
  manner?: "sliding" | "typing";
}

/** Where a pointer is on the stage, and the keys that are held. */
interface Pointer {
  at: Point;
  shift: boolean;
  alt: boolean;
  command: boolean;
}

/** What a gesture does as its input changes, and what it does if that never happens. */
interface Plan<Input> {
  follow(input: Input): Preview | null;
  click?(): unknown;
}

/** The part of the canvas that a picture shows, and its pixels to the canvas pixel. */
interface Framing {
  region: Rect;
  scale: number;
}

interface SceneSummary {
  id: string;
  name: string | null;
  revision: number;
  width: number;
  height: number;
  updated?: string;
}

/** Lucide's names. `npm run vendor` makes the sprite from this list. */
type IconName =
  | "arrow-down"
  | "arrow-right"
  | "arrow-up"
  | "bold"
  | "book-open"
  | "bring-to-front"
  | "check"
  | "chevron-down"
  | "chevron-left"
  | "chevron-right"
  | "circle"
  | "circle-alert"
  | "columns-3"
  | "copy"
  | "corner-left-down"
  | "diamond"
  | "download"
  | "eye"
  | "eye-off"
  | "film"
  | "focus"
  | "folder"
  | "folder-open"
  | "group"
  | "history"
  | "image"
  | "image-plus"
  | "images"
  | "italic"
  | "keyboard"
  | "layers"
  | "link"
  | "loader"
  | "lock"
  | "lock-open"
  | "minus"
  | "move"
  | "pause"
  | "pin"
  | "play"
  | "plus"
  | "qr-code"
  | "redo-2"
  | "rows-3"
  | "scan"
  | "shapes"
  | "sliders-horizontal"
  | "spline"
  | "square"
  | "star"
  | "strikethrough"
  | "sun-moon"
  | "table"
  | "trash-2"
  | "type"
  | "underline"
  | "undo-2"
  | "ungroup"
  | "vector-square"
  | "x";

declare function SwaggerUIBundle(options: object): unknown;
