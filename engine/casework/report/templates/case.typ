// The content arrives as strings and is only ever placed, never evaluated.
#let report = json(bytes(sys.inputs.report))

#let accent = rgb("17615c")
#let muted = rgb("566261")
#let rule = 0.5pt + rgb("e0ded6")
#let sunken = rgb("f3f2ed")
#let machine-fill = rgb("eef3f9")

#let locale(language) = (
  zh_Hant: (lang: "zh", region: "TW"),
  zh_Hans: (lang: "zh", region: "CN"),
).at(language, default: (lang: if language.len() == 2 { language } else { "en" }, region: none))
#let small(body, fill: muted) = text(size: 7.8pt, fill: fill, body)

#set document(title: report.label, keywords: "Upstander report")
#set text(
  font: report.fonts, size: if report.compact { 8.8pt } else { 9.2pt }, fill: rgb("1c2425"), ..locale(report.language),
  hyphenate: false, ligatures: false, cjk-latin-spacing: none,
)
#set par(leading: 0.62em, spacing: 0.8em)
#set page(
  paper: "a4",
  margin: if report.compact { (x: 16mm, top: 14mm, bottom: 18mm) } else { (x: 18mm, top: 18mm, bottom: 22mm) },
  footer: small[#report.label #h(1fr) #context counter(page).display("1 / 1", both: true)],
)
#set table(inset: (x: 5pt, y: if report.compact { 4pt } else { 5.5pt }), stroke: (x: none, top: none, bottom: rule))
#show heading: set text(size: 11.5pt, fill: accent)
#show heading: set block(above: if report.compact { 1.3em } else { 1.7em }, below: 0.8em)

// A run with nowhere to break, such as a link or "hahaha…", would leave the page. A hash still fits its line.
#let breakable(words, longest: 18) = {
  let run = "[\\S--[\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Thai}\\p{Arabic}]]{" + str(longest) + ",}"
  // No Arabic word is this long, and the one ligature is as wide as a sentence.
  let arabic = "\\x{FDFD}|[\\p{Arabic}--\\x{FDFD}]{24,}"
  // A show rule would fail on a paragraph with some hundreds of matches.
  let done = 0
  for found in words.matches(regex("(" + run + ")|" + arabic)) {
    if found.start > done { text(words.slice(done, found.start)) }
    let size = if found.captures.first() == none { 1 } else { 4 }
    found.text.clusters().chunks(size).map(chunk => box(chunk.join())).join()
    done = found.end
  }
  text(words.slice(done))
}

#let grid-of(section) = table(
  columns: section.columns.map(column => column.share * 1%),
  fill: (x, _) => if section.columns.at(x).machine { machine-fill },
  table.header(..section.columns.map(column => table.cell(
    stroke: (bottom: 0.5pt + muted), text(size: 8.3pt, weight: 600, column.heading),
  ))),
  ..section.rows.map(row => row.zip(section.columns).map(((cell, column)) => table.cell(
    breakable: cell.len() > 600, breakable(cell, longest: calc.max(column.share - 4, 12)),
  ))).flatten(),
)

#let verdict(words, ..style) = if words != "" {
  box(inset: (x: 4pt, y: 3pt), radius: 2pt, ..style, words) + h(4pt)
}

#let cells(line) = {
  if line.kind == "gap" {
    return table.cell(colspan: 3, fill: sunken, align: center, small(line.text))
  }
  let worrying = line.kind == "worrying"
  let cell = table.cell.with(
    fill: if worrying { rgb("fcf0ec") },
    breakable: line.text.len() + line.who.len() + line.remarks.len() > 600 or line.text.matches("\n").len() > 9,
  )
  (
    cell(align: right, stroke: (left: if worrying { 2pt + rgb("a82f24") }), small(line.number)),
    cell[#text(weight: 600, breakable(line.who)) #if line.when != "" [\ #small(line.when)]],
    cell({
      block(text(
        ..locale(line.language), ..if line.kind == "marker" { (fill: muted) }, breakable(line.text, longest: 34),
      ))
      if line.remarks != "" { block(small(breakable(line.remarks, longest: 34))) }
      if line.machine + line.human != "" {
        set text(size: 7.8pt)
        let blue = rgb("24507a")
        text(fill: blue, verdict(line.machine, fill: machine-fill, stroke: (paint: blue, thickness: 0.5pt, dash: "dashed")))
        text(fill: accent, weight: 600, verdict(line.human, fill: white, stroke: 0.6pt + accent))
      }
    }),
  )
}

#let quoted(line) = {
  let worrying = line.kind == "worrying"
  let cell = table.cell.with(
    fill: if line.dangerous { rgb("f8dcd5") } else if worrying { rgb("fcf0ec") }, breakable: line.text.len() > 600,
  )
  let ink = if line.dangerous { (fill: rgb("7d1c13"), weight: 700) } else if line.kind == "context" { (fill: muted) }
  let remarks = (
    if line.remarks != "" { small(breakable(line.remarks, longest: 34)) },
    if line.machine != "" { small(line.machine, fill: rgb("24507a")) },
    if line.human != "" { small(strong(line.human), fill: accent) },
  ).filter(remark => remark != none)
  (
    ..if line.opens { (table.hline(stroke: 0.5pt + rgb("b9bfbd")),) },
    cell(stroke: (left: if worrying { 2pt + rgb("a82f24") }), small(line.number)),
    cell(small(line.when)),
    cell(text(weight: if line.kind == "context" { 400 } else { 600 }, ..ink, breakable(line.who, longest: 14))),
    cell({
      text(..locale(line.language), ..ink, breakable(line.text, longest: 34))
      if remarks != () { linebreak() + remarks.join(small[ · ]) }
    }),
  )
}

#let chart(section) = {
  let most = calc.max(..section.bars.map(bar => bar.count))
  block(breakable: false, above: 1.1em, {
    grid(
      columns: section.bars.map(_ => 6.25%), align: center + bottom,
      ..section.bars.map(bar => stack(
        spacing: 3pt, small(str(bar.count)), rect(width: 70%, height: 24pt * bar.count / most, fill: rgb("a82f24")),
      )),
      grid.hline(stroke: 0.5pt + muted),
      ..section.bars.map(bar => pad(top: 4pt, text(size: 7pt, fill: muted, bar.label))),
    )
    small(section.caption)
  })
}

// Typst can't decode base64, but its SVG reader can.
#let pictured(one) = {
  let size = "width='" + str(one.width) + "' height='" + str(one.height) + "'"
  let svg = "<svg xmlns='http://www.w3.org/2000/svg' " + size + "><image " + size + " href='" + one.uri + "'/></svg>"
  let is-wide = one.width > one.height
  let width = calc.min(if is-wide { 172mm } else { 55mm }, 225mm * one.width / one.height)
  grid.cell(colspan: if is-wide { 3 } else { 1 }, breakable: false)[
    #block(stroke: rule, image(bytes(svg), format: "svg", width: width))
    #small(breakable(one.caption))
  ]
}

#text(fill: accent, weight: 600, report.label)

#block(above: 1.1em, below: 1.6em, text(size: if report.compact { 15pt } else { 17pt }, weight: 700, breakable(report.title, longest: 30)))

#grid(
  columns: (auto, 1fr, auto, 1fr), column-gutter: 1.2em, row-gutter: 0.8em,
  ..report.facts.map(((name, value)) => (text(fill: muted, name), breakable(value))).flatten(),
)

#block(
  width: 100%, above: 1.5em, inset: if report.compact { 6pt } else { 9pt }, radius: 3pt, fill: sunken,
  if report.compact { small(report.notices.join(" ")) } else { report.notices.map(par).join() },
)

#for section in report.sections {
  heading(section.heading)
  for paragraph in section.paragraphs { block(sticky: true, text(fill: muted, paragraph)) }
  for paragraph in section.body { block(breakable(paragraph, longest: 34)) }
  if section.bars != () { chart(section) }
  if section.quotations != () {
    table(
      columns: (auto, 16%, 17%, 1fr), stroke: none, inset: (x: 4pt, y: 3.5pt),
      ..section.quotations.map(quoted).flatten(), table.hline(stroke: rule),
    )
  }
  if section.figures != () { grid(columns: (1fr, 1fr, 1fr), gutter: 4mm, ..section.figures.map(pictured)) }
  if section.rows != () { grid-of(section) }
  if section.lines != () {
    table(columns: (8%, 26%, 66%), table.hline(stroke: 0.5pt + muted), ..section.lines.map(cells).flatten())
  }
}

#block(above: 2em, small[Upstander · #report.credit])
