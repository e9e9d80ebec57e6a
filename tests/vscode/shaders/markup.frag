#version 450
// #error <img src=x id=injected onerror=document.title=1>

// [run](command:workbench.action.files.newUntitledFile) ![picture](x.png) <a id="injected">link</a>
void documented() {}

// Without the call, the hover would have the editor's own link to a quick fix.
void main() { documented(); }
