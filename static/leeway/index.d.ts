// Leeway's planner, calibration and filter. Each function works on the thread that calls it, and rejects with a
// LeewayError.

/** What is wrong with an input or an option. A failure to load the wasm module has no `code`. */
export interface LeewayError extends Error {
  /** The cause in snake case, such as "bad_options". It stays the same in later releases, and the message may not. */
  code: string;
}

/** A value, or its JSON as text or in UTF-8. */
export type Json<T> = T | string | Uint8Array;
export type Vector = [x: number, y: number, z: number];
/** Left, top, right and bottom, in pixels. */
export type Edges = [left: number, top: number, right: number, bottom: number];

export type Kind = "drawer" | "left_hinged" | "right_hinged" | "bottom_hinged" | "top_hinged";
export type Method = "robust" | "uap" | "mpao";

export interface Sigma {
  out?: number;
  right?: number;
  up?: number;
  yaw?: number;
  radius?: number;
  dof?: number;
}

/** A drawer or door, in metres and radians, with z up and the floor at 0. */
export interface Part {
  kind: Kind;
  kind_source?: "given" | "inferred" | "ambiguous";
  /** How likely each kind is. They sum to 1, and one that is left out is 0. */
  kind_probabilities?: Partial<Record<Kind, number>>;
  /** The grasp point. */
  handle: Vector;
  /** The heading of the face's outward normal. */
  yaw: number;
  handle_axis: "horizontal" | "vertical";
  /** How many of its `looks` saw the bar run the other way. */
  axis_dissent?: number;
  /** Without it, the handle is taken for a bar of 0.1 by 0.012. */
  handle_shape?: { knob: { diameter: number } } | { bar: { length: number; thickness?: number } };
  /** From the handle to each edge of the front. */
  panel: { left: number; right: number; below: number; above: number };
  standoff?: number;
  travel?: number;
  swing?: number;
  /** With `dof`, the scales of a Student t, and otherwise a Gaussian's deviations. */
  sigma?: Sigma;
  /** The portion of `sigma` that other looks have too. */
  shared_sigma?: Sigma;
  /** A number for each look that it was fused from. */
  looks?: number[];
  picture?: object;
}

/** What `leeway scene` prints. */
export interface Scene {
  version?: number;
  parts: Part[];
  /** The part to open, unless the options name another. */
  picked?: number;
  boxes?: { center: Vector; size: Vector; yaw?: number }[];
  points?: Vector[];
  floor?: object;
  camera?: object;
  /** What the camera saw, as a coarse depth image. With it, `go` needs the part's way seen. */
  seen_depth?: { size: [number, number]; metres: number[] };
  /** What the cameras of earlier looks saw, if it was fused. */
  earlier_views?: object[];
  /** Signs that the sensor's calibration or pose is wrong. With one, no plan is `go`. */
  findings?: (
    | { wrong_focal_length: { factor: number } }
    | { unaligned_depth: { offset_px: number } }
    | { other_frame: { scene: number; sign: unknown } }
  )[];
  notes?: string[];
  /** The code of each note. */
  note_codes?: string[];
  /** How a plain photo was measured. */
  photo?: {
    focal_source: "given" | "exif" | "estimated";
    focal_sigma: number;
    tilt_sigma: number;
    scale_sigma: number;
    measured_part: number;
    levels: { of: "floor" | "worktop" | "camera" | "room"; height: number; is_given: boolean; drop: number; sigma: number }[];
    sides?: { ray: number[]; is_height: boolean; metres: number; predicted: number; edge_sigma: number; range_sigma: number }[];
  };
  /** How many handles gave no part, by cause. */
  left_out?: { no_front: number; no_plane: number };
}

export interface PlanOptions {
  /** A prepared robot, as `leeway robot` saves it. The built-in Panda by default. */
  robot?: Json<object>;
  /** Which of the scene's parts, from 0. */
  part?: number;
  /** `robust` by default, or `uap` with `lambda`. */
  method?: Method;
  lambda?: number;
  kind?: Kind;
  /** The share of the travel or swing to open. */
  opening?: number;
  /** The least lower bound on `opens` for `go`; 0.9 by default. */
  minSuccess?: number;
  parkingSigma?: number;
  parkingYawSigma?: number;
  /** Also list every strategy that was ranked. */
  strategies?: boolean;
  /** Also give the best plan as a ROS 2 JointTrajectory. */
  trajectory?: boolean;
  /** The arm's posture now. The trajectory begins there. */
  start?: number[];
  /** The trajectory goes on to let go of the handle and back away. */
  release?: boolean;
  seed?: number;
  /** Solve this answer's first plan for the scene and what that answer knew, as a parked robot does after a closer look. */
  from?: Json<Answer>;
  /** With `from`, where the base really stands. */
  parked?: [x: number, y: number, z: number, yaw: number];
}

/** A chance and its 90% interval. */
export interface Odds {
  estimate: number;
  low: number;
  high: number;
}

export interface Pose {
  position: Vector;
  yaw: number;
}

/** A place to park, and a seed for the arm. */
export interface Strategy {
  base: Pose;
  seed: number[];
  /** How a wheeled base moves during the pull, unless it stays parked. */
  gait?: "straight" | "turning" | "holonomic";
}

export interface Plan extends Strategy {
  /** From closed to open, evenly spaced. */
  joints: number[][];
  /** Where a wheeled base stands at each row of `joints`, if it moves. */
  bases?: Pose[];
  /** The chance that running the trajectory opens the part. `go` rests on it. */
  opens: Odds;
  /** The chance of a good plan once the true part is known. */
  success: Odds;
  blind_success: Odds;
  clearance: number;
  joint_margin: number;
  unseen?: number;
}

/** What the gripper and the controller do along a trajectory. Times are on its clock, in seconds. */
export interface Execution {
  /** Each finger's distance from the tool's axis until `close_s`. */
  finger_opening: number;
  grasp_depth: number;
  close_s: number;
  /** From `close_s` on, in the tool's frame: in N/m, and in Nm/rad. */
  stiffness: { translation: Vector; rotation: number };
  release_s?: number;
  clear_s?: number;
  ends_at_start: boolean;
}

/** One kind that a part may well be. */
export interface LikelyKind {
  kind: Kind;
  probability: number;
  /** With the odds that hold if it is this kind. Absent if it wouldn't open all the way. */
  plan?: Plan;
  /** Whether that plan has the first plan's base, seed and grasp. */
  shares_strategy: boolean;
  /** The hinge's edge, where to see it from, and how the front would turn (axis times angle) in a pull of `pull` metres. */
  signs: { hinge?: [Vector, Vector]; look_from?: Vector; pull: number; turn: Vector };
}

/** What `leeway plan` prints. */
export interface Answer {
  version: number;
  method: Method;
  /** The robot's name, unless it is the built-in one. */
  robot?: string;
  /** Where that robot must hold the joints that no plan moves. */
  held?: Record<string, number>;
  part: { index: number; handle: Vector; kind: Kind; kind_source: string; opening?: number; wanted_opening?: number };
  verdict: "go" | "look_again" | "infeasible";
  reason: string;
  /** The code of each cause that `reason` gives. */
  reason_codes: string[];
  /** Best first. Empty when infeasible, and when the estimate has no plan but is too rough to rule the part out. */
  plans: Plan[];
  /** With no `plans`: a part that it may well be, and a plan to park by and look again from. */
  tentative?: { part: Part; plan: Plan };
  /** If the part may well be of several kinds: each of them, likeliest first. */
  kinds?: LikelyKind[];
  limit?: object;
  can_open?: number;
  partial?: Plan;
  trajectory?: object;
  /** A wheeled base at each of the trajectory's points, if it moves. */
  base_trajectory?: { base: Pose; velocity: Vector; time_from_start: { sec: number; nanosec: number } }[];
  /** The trajectory split by controller, where the robot has several. */
  controllers?: { name: string; trajectory: object }[];
  execution?: Execution;
  /** The execution's opening as positions of the fingers' joints, if the robot's file has those. */
  finger_joints?: { open: Record<string, number>; closed: Record<string, number> };
  /** What is known around the first plan, for `from` to build on. */
  scene?: Scene;
  strategies?: (Strategy & { success: number })[];
  timing: { screen_ms: number; rank_ms: number; score_ms: number };
}

/** Ranks the ways for a robot to open a part. */
export function plan(scene: Json<Scene>, options?: PlanOptions): Promise<Answer>;

/** Combines scenes that are in one frame, oldest first. */
export function fuse(scenes: Json<Scene>[] | Json<Scene[]>): Promise<Scene>;

/** COCO labels. */
export interface Labels {
  images: object[];
  annotations: object[];
  categories: object[];
}

/** A row of COCO results. Its other fields are kept. */
export interface Row {
  image_id: number | string;
  category_id: number | string;
  /** Left, top, width and height. */
  bbox: number[];
  score: number;
}

/** The four fields are null for a class that the profile's labels lack. */
export interface Judged extends Row {
  /** The chance that the box is false, averaged over IoU 0.5 to 0.75. */
  risk: number | null;
  keep: boolean | null;
  sigma: Edges | null;
  interval: { level: number; margin: Edges } | null;
}

/** What `leeway calibrate` writes. Store it as JSON. */
export interface Profile {
  leeway_profile: number;
  [field: string]: unknown;
}

/** What `leeway calibrate` prints. */
export interface Report {
  /** The main findings, in sentences. */
  summary: string[];
  /** What was assumed or set aside while the inputs were read. */
  notes: string[];
  /** The code of each note. */
  note_codes: string[];
  images: number;
  detections: number;
  gate: { threshold: number };
  [figure: string]: unknown;
}

/** One of the first six at most. With none it is the profile's own, or a `missCost` of 1. */
export interface Budget {
  keep?: number;
  remove?: number;
  precision?: number;
  /** At least this share of the labelled objects has a kept, correct box. */
  recall?: number;
  /** At least this share of the images that hold an object has a kept box. */
  imageRecall?: number;
  missCost?: number;
  /** A level from 0.1 to 0.95, or a range such as "0.5:0.75". */
  iou?: number | string;
  /** Meet the budget in each class. The confidence is 90% for each class, and not for all at once. */
  perClass?: boolean;
}

export interface Progress {
  onProgress?: (what: string, done: number, all: number) => void;
}

/** How results are paired with labels. */
export interface Pairing {
  categoryIds?: "labels" | "from-0" | "from-1" | "less-1" | "coco80" | "coco91";
  /** What a labelled image with no result is. By default it is missed, and too many such images are refused. */
  missingResults?: "missed" | "skip";
  /** Such as "Pedestrian=person,Van=car". */
  classMap?: string;
  /** What marks the frames of one video: a field of the images, "folder", "prefix" or "none". */
  groupBy?: string;
  /** How boxes are matched with objects. By default it is "coco" for a new profile, and otherwise the profile's. */
  matching?: "coco" | "paper";
}

/** What a report measures beside the gate. */
export interface Measuring {
  /** The score threshold that you use today, which the report compares the gate with. By default it is 0.25, or a higher floor. */
  currentThreshold?: number;
  /** Add `verdicts` to the report: every box and every missed object, with the likeliest label errors first. */
  verdicts?: boolean;
}

/** How a profile is fitted. */
export interface Fitting {
  /** What the risk is calibrated from. By default it is the score, unless cross-validation shows another to be better. */
  gate?: "score" | "sum" | "optimised" | "learned";
  /** How the signals of the two sums are calibrated. */
  scaling?: "none" | "temperature" | "temperature-per-class" | "isotonic" | "isotonic-per-class";
  /** Leave the sums' deviations in pixels, and don't divide them by the box's size. */
  noSizeNormalisation?: boolean;
  /** Give the optimised sum each class's own weights. */
  classWeights?: boolean;
  seed?: number;
}

/** Fits a profile on a detector's results and their labels. */
export function calibrate(
  labels: Json<Labels>,
  results: Json<Row[]>,
  options?: Budget & Pairing & Fitting & Measuring & Progress,
): Promise<{ profile: Profile; report: Report; reportHtml: string }>;

/** Measures a profile on other labels. */
export function evaluate(
  labels: Json<Labels>,
  results: Json<Row[]>,
  profile: Json<Profile>,
  options?: Budget & Pairing & Measuring & Progress,
): Promise<{ report: Report; reportHtml: string }>;

/** Adds a risk, a verdict and error bars to each row, in order. With `keepUnjudged`, rows with no verdict count as kept. */
export function filter(
  results: Json<Row[]>,
  profile: Json<Profile>,
  options?: Budget & Progress & { keptOnly?: boolean; keepUnjudged?: boolean },
): Promise<{ rows: Judged[]; warnings: string[]; warningCodes: string[] }>;
