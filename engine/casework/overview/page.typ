// The content arrives as strings and is only ever placed, never evaluated.
#let overview = json(bytes(sys.inputs.report))

#let (accent, muted, faint) = (rgb("17615c"), rgb("566261"), rgb("e0ded6"))
#let regions = (zh_Hant: "TW", zh_Hans: "CN")

#set document(title: overview.title)
#set page(paper: "a4", margin: 13mm)
#set text(
  font: overview.fonts, size: 8.5pt, fill: rgb("1c2425"),
  lang: overview.language.slice(0, 2), region: regions.at(overview.language, default: none),
)

#let aside(words) = text(size: 7.5pt, fill: muted, words)
#let head(words, note: none) = block(above: 1.7em, below: 0.8em)[#text(size: 10pt, weight: 600, fill: accent, words) #aside(note)]

#let key-figure(one) = grid.cell(inset: 7pt, align: bottom, stroke: 0.5pt + faint, stack(
  spacing: 6pt, text(size: 7.5pt, one.name), text(size: 15pt, weight: 700, one.value), aside(one.out_of),
))

#let figures-table(one) = {
  head(one.title)
  set text(size: 7.5pt)
  table(
    columns: (auto,) + (1fr,) * (one.headings.len() - 1),
    align: (x, _) => bottom + if x == 0 { left } else { right },
    inset: (x: 2pt, y: 3.5pt), stroke: (x: none, top: none, bottom: 0.5pt + faint),
    table.header(..one.headings.map(words => text(size: 7pt, fill: muted, words))),
    ..one.rows.flatten(),
  )
}

#let breakdown(one) = {
  head(one.title, note: one.out_of)
  set text(size: 7.5pt)
  stack(spacing: 4.5pt, ..one.portions.map(part => stack(
    spacing: 2.5pt, grid(columns: (1fr, auto), part.name, part.written),
    box(width: 100%, fill: faint, rect(width: part.share * 100%, height: 2.5pt, fill: accent)),
  )))
}

#let body = {
  text(size: 17pt, weight: 700, overview.title)
  block(above: 1em, text(fill: muted, overview.scope))
  if overview.demo != "" {
    block(width: 100%, inset: 6pt, radius: 3pt, fill: rgb("fbeccd"), text(weight: 600, overview.demo))
  }
  grid(columns: (1fr,) * 5, gutter: 5pt, ..overview.figures.map(key-figure))
  head(overview.headline)
  block(image(bytes(overview.chart), format: "svg", height: 32mm, fit: "contain"))
  block(above: 0.5em, overview.legend.map(((name, colour)) => box[#box(square(size: 6pt, fill: rgb(colour))) #aside(name)]).join(h(1em)))
  overview.tables.map(figures-table).join()
  block(above: 1.7em, grid(columns: (1fr,) * 3, gutter: 14pt, ..overview.breakdowns.map(breakdown)))
  block(above: 1.7em, aside(overview.notes.join(" ") + " (Upstander)"))
}

// Whatever the language and however long the names, it all goes on the one page.
#layout(room => {
  let factor = range(100, 40, step: -2).map(each => each / 100).find(
    each => measure(block(width: room.width / each, body)).height * each <= room.height,
  )
  place(scale(factor * 100%, origin: top + left, reflow: true, block(width: room.width / factor, breakable: false, body)))
})
