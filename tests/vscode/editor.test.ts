// Types in real VS Code and reads what it shows. Run by scripts/test, from the repository's root.
// The parts share one editor, which is slow to start. Each test begins with no file open.

import "./listing.ts";
import "./project.ts";
import "./views.ts";
