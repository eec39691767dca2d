// What the grader does, for other modules to follow: events on the document, named "grading:…".
//
// shown   the tasks are on the screen; `again` if the grader went back to them
// moved   keys now go to `item`
// chosen  `item` has been given `level`, worth `points`
// saved   the grader has committed their grade, and "stored" once the server has it
// left    they were skipped, passed on or put aside

export function announce(name, tasks, detail = {}) {
  const ids = tasks.map(({ id }) => id);
  document.dispatchEvent(new CustomEvent(`grading:${name}`, { detail: { tasks: ids, ...detail } }));
}
