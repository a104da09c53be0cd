// Grades and solves the tasks of a suite, and gives their scripts the values that the set-up printed.
import { messageOf } from "../base/errors.ts";
import { grade } from "./short-task/grade.ts";
import { solve } from "./short-task/solve.ts";
import { NO_VALUES, printAssignments } from "./short-task/values.ts";

const [action, ...args] = process.argv.slice(2);
try {
  if (action === "values") printAssignments(args);
  else if (action === "grade") grade(args[0] ?? ".");
  else solve(args[0] ?? ".");
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = action === "values" ? NO_VALUES : 1;
}
