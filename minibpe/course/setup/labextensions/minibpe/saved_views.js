// A view's output holds both a widget and HTML that needs no kernel. JupyterLab always prefers the
// widget, and shows an error if the kernel no longer has it. This extension takes such a widget out
// of the open notebook, which leaves the HTML. It touches no file, and no output but minibpe's.
(() => {
  const WIDGET = "application/vnd.jupyter.widget-view+json";

  const isOurs = (data) => String(data["text/html"]).includes('class="minibpe');

  function* views(notebook) {
    for (const { outputs } of notebook.cells) {
      for (let index = 0; index < (outputs?.length ?? 0); index++) {
        const { data } = outputs.get(index);
        if (data[WIDGET] && isOurs(data)) {
          yield { outputs, index, id: data[WIDGET].model_id };
        }
      }
    }
  }

  // With no kernel to ask, all are dead. Views that appear while we wait for it are left alone.
  async function dropDeadWidgets(context, kernel) {
    if (context.isDisposed) return;
    const notebook = context.model;
    const suspects = new Set([...views(notebook)].map((view) => view.id));
    if (suspects.size && kernel) {
      const question = kernel.requestCommInfo({ target_name: "jupyter.widget" });
      const alive = (await question.catch(() => null))?.content.comms;
      if (!alive || context.isDisposed) return;
      for (const id in alive) suspects.delete(id);
    }
    const { dirty } = notebook;
    for (const { outputs, index, id } of views(notebook)) {
      if (!suspects.has(id)) continue;
      const output = outputs.get(index).toJSON();
      delete output.data[WIDGET];
      outputs.set(index, output);
    }
    notebook.dirty = dirty;
  }

  async function watch(context, sessions) {
    const { sessionContext } = context;
    const check = () => dropDeadWidgets(context, sessionContext.session?.kernel);
    await context.ready;
    // After a reload of the page the old kernel is still there, and so are its widgets.
    if (await sessions.findByPath(context.path)) await sessionContext.ready;
    check();
    sessionContext.kernelChanged.connect(check);
    context.model.cells.changed.connect(check); // pasted, undeleted, or read from the file again
    sessionContext.statusChanged.connect((_, status) => {
      if (/restarting|dead/.test(status)) dropDeadWidgets(context, null);
    });
  }

  // A cell that is run before those above it fails with a NameError, and one that waits behind a
  // failure is not run at all. Either way its output is wiped, so put its view's picture back.
  // Running a cell makes its outputs trusted, so only a picture that was trusted comes back.
  function keepPictures(cell) {
    const { outputs, sharedModel } = cell;
    let pictures = [];
    let source;
    function remember() {
      const all = Array.from({ length: outputs.length }, (_, index) => outputs.get(index));
      const views = all.filter((output) => output.trusted && isOurs(output.data));
      if (views.length) [pictures, source] = [views.map((view) => view.toJSON()), sharedModel.source];
    }
    remember();
    outputs.changed.connect(remember);
    sharedModel.changed.connect((_, { executionStateChange }) => {
      if (executionStateChange?.oldValue !== "running" || sharedModel.source !== source) return;
      setTimeout(() => {
        const isLost = outputs.toJSON().every((output) => output.ename === "NameError");
        if (!isLost || sharedModel.executionState === "running") return;
        for (const picture of pictures) {
          delete picture.data[WIDGET];
          outputs.add(picture);
        }
      });
    });
  }

  // A folded output shows its first line, which would give away the answer to a prediction.
  const PREVIEW = ".minibpe-answer .jp-OutputPlaceholder .jp-Placeholder-contentContainer";
  const COVER = `${PREVIEW} span {display: none} ${PREVIEW}::before {content: "▶ ? ? ?"}`;

  async function prepareCells(panel, context) {
    await context.ready;
    for (const cell of panel.content.widgets) {
      if (cell.model.outputs) keepPictures(cell.model);
      if (cell.model.getMetadata("tags")?.includes("answer")) cell.addClass("minibpe-answer");
    }
  }

  const plugin = {
    id: "minibpe:saved-views",
    autoStart: true,
    activate(app) {
      document.head.append(Object.assign(document.createElement("style"), { textContent: COVER }));
      function createNew(panel, context) {
        watch(context, app.serviceManager.sessions);
        prepareCells(panel, context);
      }
      app.docRegistry.addWidgetExtension("Notebook", { createNew });
    },
  };

  // What JupyterLab's builder would write round a plugin that imports nothing.
  (window._JUPYTERLAB ??= {}).minibpe = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
