import { createLogUpdate } from "log-update";
import type { Progress } from "../record/events.ts";
import { renderGrid } from "./grid.ts";
import { createGridState, type GridState, updateGridState } from "./grid-state.ts";
import { describeTrial } from "./lines.ts";

/** A grid that redraws itself on a terminal. Messages and errors stay above it. */
export function liveProgress(terminal: NodeJS.WriteStream, color: boolean, clean: (text: string) => string): Progress {
  const draw = createLogUpdate(terminal, { showCursor: true });
  let state: GridState | undefined;
  let height = 0;
  const redraw = (): void => {
    if (state === undefined) return;
    const frame = renderGrid(state, { columns: terminal.columns || 80, rows: terminal.rows || 24, color }, Date.now());
    const lines = frame.split("\n").length;
    // log-update leaves a frame's unchanged last lines where they were, even when the lines above grow or shrink.
    if (lines !== height) draw.clear();
    height = lines;
    draw(frame);
  };
  const timer = setInterval(redraw, 200).unref();
  const print = (text: string): void => {
    draw.clear();
    terminal.write(`${clean(text)}\n`);
    redraw();
  };
  return {
    emit(event) {
      if (event.event === "message") print(event.text);
      else if (event.event === "begin") state = createGridState(event, Date.now());
      else if (state) updateGridState(state, event, Date.now());
      if (event.event !== "trial" || event.trial.error?.cause === "interrupted") return;
      if (event.trial.error || event.trial.warnings.length > 0) print(describeTrial(event.trial, event.retrying));
    },
    close() {
      clearInterval(timer);
      draw.clear();
      state = undefined;
    },
  };
}
