// The page reads the same without this. It adds the posts behind a click, downloads and copying.
document.documentElement.classList.add("live");

const dialog = document.querySelector("dialog");
let opened;

function show(template) {
  opened = template;
  dialog.querySelector("article").replaceChildren(template.content.cloneNode(true));
  for (const button of dialog.querySelectorAll("[data-step]")) {
    button.disabled = !template[`${button.dataset.step}ElementSibling`];
  }
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function copy(button) {
  getSelection().selectAllChildren(document.getElementById("methods"));
  // The clipboard API is refused in a notebook's frame and on plain HTTP.
  if (document.execCommand("copy")) button.textContent = button.dataset.copy;
}

addEventListener("click", (event) => {
  if (event.target === dialog) return dialog.close();
  const target = event.target.closest("[data-posts], [data-step], [data-save], [data-copy], a");
  const { posts, step, save, copy: copied } = target?.dataset ?? {};
  if (posts) show(document.getElementById(posts));
  else if (step) show(opened[`${step}ElementSibling`]);
  else if (save) download(target.closest("figure"), save);
  else if (copied) copy(target);
  else if (target && self !== top) {
    // In a notebook's frame, a link to a section would load the notebook.
    event.preventDefault();
    document.querySelector(target.hash).scrollIntoView();
  }
});
