// Sorts and searches each table of students. Only the rows on show are laid out, which is what
// keeps a class of thousands quick.
const names = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

for (const roll of document.querySelectorAll(".roll")) {
  const [body, search, more, count] = ["tbody", "input", ".all", "output"].map((part) =>
    roll.querySelector(part),
  );
  const rows = [...body.rows];
  const headers = [...roll.querySelectorAll("th")];
  let limit = Number(roll.dataset.shown);

  const show = () => {
    const words = plain(search.value).split(/\s+/);
    const found = rows.filter((row) => {
      row.text ??= plain(row.textContent);
      return words.every((word) => row.text.includes(word));
    });
    body.replaceChildren();
    found.forEach((row, place) => {
      row.hidden = place >= limit;
      body.append(row);
    });
    more.hidden = found.length <= limit;
    more.textContent = `Show all ${found.length.toLocaleString("en")}`;
    count.textContent = search.value ? `${found.length.toLocaleString("en")} found` : "";
  };

  headers.forEach((header, column) => {
    header.querySelector("button").onclick = () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const cells = new Map(rows.map((row) => [row, row.cells[column]]));
      const order = (a, b) =>
        a.dataset.key ? a.dataset.key - b.dataset.key : names.compare(a.textContent, b.textContent);
      rows.sort((a, b) => sign * order(cells.get(a), cells.get(b)));
      show();
    };
  });
  search.oninput = show;
  more.onclick = () => {
    limit = Infinity;
    show();
  };
}
