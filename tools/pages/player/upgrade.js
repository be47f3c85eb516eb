// Bringing a recording of an earlier version up to the present one.

/**
 * Version 1 gives a dropped hypothesis no more points, while its rivals get theirs. That is where it has no value.
 * @param {Layer} layer
 * @returns {Layer}
 */
function withGaps(layer) {
  const times = [...new Set(layer.series.flatMap(({ points }) => points.map(([time]) => Number(time))))];
  times.sort((a, b) => a - b);
  const series = layer.series.map(({ label, points }) => {
    const values = new Map(points);
    return {
      label,
      points: times.map((time) => /** @type {Series["points"][0]} */ ([time, values.get(time) ?? null])),
    };
  });
  return { ...layer, series };
}

/**
 * Version 1 labels only the path of each group's leader. Where all leaders agree, their followers' label is known.
 * @param {Layer} layer
 * @returns {Layer}
 */
function withFollowersLabelled(layer) {
  const frames = layer.frames.map(({ time, shapes }) => {
    const labels = new Set(shapes.flatMap((shape) => (shape.shape === "line" && shape.label ? [shape.label] : [])));
    const [label] = labels;
    return {
      time,
      shapes: shapes.map((shape) => (shape.shape === "line" && labels.size === 1 ? { ...shape, label } : shape)),
    };
  });
  return { ...layer, frames };
}

/**
 * @param {Recording} recording
 * @returns {Recording}
 */
export function upgraded(recording) {
  if (recording.version > 1) return recording;
  const layers = recording.layers.map((layer) => {
    if (layer.name === "predicted paths") return withFollowersLabelled(layer);
    return layer.name.startsWith("confidence: ") ? withGaps(layer) : layer;
  });
  return { ...recording, version: 2, layers };
}
