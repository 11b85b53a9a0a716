// The records of chart.hpp and timeline_view.hpp, as page.cpp writes them.

interface AxisData {
  title: string;
  unit: string;
  is_logarithmic: boolean;
  categories: string[];
}

interface PointData {
  x: number;
  y: number;
  low: number | null;
  high: number | null;
  label: string;
}

interface SeriesData {
  name: string;
  style: "line" | "points" | "steps" | "guide";
  colour: number;
  dash: number;
  points: PointData[];
}

interface ChartData {
  title: string;
  x: AxisData;
  y: AxisData;
  series: SeriesData[];
}

type Interval = [start: number, end: number];

interface TimelineData {
  labels: [text: string, shade: number][];
  groups: { title: string; rows: string[] }[];
  timelines: Interval[];
}

interface Place {
  group: number;
  intervals: Interval[];
}

// What the page uses of Chart.js, whose Debian package carries no types.

interface ChartScale {
  min: number;
  max: number;
  ticks: { value: number }[];
  getPixelForValue(value: number): number;
}

declare class Chart {
  constructor(canvas: HTMLCanvasElement, config: object);
  ctx: CanvasRenderingContext2D;
  scales: { x: ChartScale; y: ChartScale };
  isDatasetVisible(index: number): boolean;
  destroy(): void;
}
