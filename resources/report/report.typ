// Lays out content.json, which desktop_app/report/pdf.py writes. Strings from JSON are never read as markup.
#let doc = json("content.json")
#let colour(name) = rgb(doc.colours.at(name))

#set document(title: doc.title, keywords: doc.keywords)
#set text(font: "Inter", size: 9.5pt, fill: colour("text"), lang: doc.language, hyphenate: false)
// Inter would otherwise turn "->" into an arrow and "3x4" into a product.
#set text(ligatures: false, features: (calt: 0))
#set par(leading: 0.62em, spacing: 0.95em)
#set page(
  paper: doc.paper,
  margin: (x: 18mm, top: 24mm, bottom: 20mm),
  header: text(8pt, fill: colour("muted"), grid(
    columns: (1fr, auto),
    column-gutter: 12pt,
    text(fill: colour("accent"), weight: "bold", "Lacre"),
    text(weight: "semibold", doc.running),
  )),
  footer: context text(8pt, fill: colour("muted"), grid(
    columns: (1fr, auto),
    column-gutter: 12pt,
    if here().page() > 1 {
      let letters = doc.title.clusters()
      if letters.len() > 90 { letters.slice(0, 89).join() + "…" } else { doc.title }
    },
    doc.page_of.replace("{page}", str(here().page())).replace("{pages}", str(counter(page).final().first())),
  )),
)
#show heading.where(level: 1): set text(14pt, weight: "semibold")
#show heading.where(level: 1): set block(above: 22pt, below: 11pt)
#show heading.where(level: 2): set text(10pt, weight: "semibold")
#show heading.where(level: 2): set block(above: 13pt, below: 7pt)
// A long word with no space may break anywhere rather than run off the page.
#show regex("[^\s]{19,}"): word => word.text.clusters().chunks(6).map(part => box(part.join())).join()

#let note(body) = block(above: 5pt, below: 5pt, text(8pt, fill: colour("muted"), body))
#let caption(title) = block(sticky: true, above: 15pt, below: 6pt, text(weight: "semibold", title))

// Text that follows a right-aligned column needs more air.
#let after-number(item, x) = x > 0 and item.columns.at(x - 1).numeric and not item.columns.at(x).numeric

// Every column gets the width of its longest word; spare room goes to the columns that would otherwise wrap.
#let widths(item, size, room) = {
  let width(words, weight) = measure(text(size, weight: weight, number-width: "tabular", words)).width + 8.5pt
  let longest(strings) = strings.dedup().sorted(key: string => -string.len()).slice(0, calc.min(4, strings.dedup().len()))
  let (least, most) = ((), ())
  for (index, column) in item.columns.enumerate() {
    let cells = item.rows.map(row => row.at(index))
    let hashes = cells.filter(cell => cell.contains(regex("^[0-9a-f]{64}$")))
    let full = calc.max(..(longest(cells) + hashes).map(cell => width(cell, "regular")))
    let words = longest(cells.map(cell => cell.split(" ")).flatten())
    let word = calc.min(88pt, calc.max(..words.map(word => width(word, "regular"))))
    let head = calc.max(..column.title.split(" ").map(word => calc.min(88pt, width(word, "semibold"))))
    let air = if after-number(item, index) { 8pt } else { 0pt }
    least.push(air + calc.max(head, if column.numeric or full < 70pt or hashes != () { full } else { calc.max(word, 70pt) }))
    most.push(calc.max(air + full, least.last()))
  }
  if most.sum() <= room { return most.map(one => one + (room - most.sum()) / most.len()) }
  let wants = least.zip(most).map(((low, high)) => calc.sqrt((high - low) / 1pt))
  let spare = calc.max(0pt, room - least.sum())
  if wants.sum() == 0 { return least }
  let given = least.zip(most, wants).map(((low, high, want)) => calc.min(high, low + spare * want / wants.sum()))
  let widest = most.position(one => one == calc.max(..most))
  given.at(widest) += calc.max(0pt, room - given.sum())
  given
}

#let data-table(item, captioned) = {
  let body = layout(space => {
    let size = (8.5pt, 7.8pt, 7.2pt, 6.6pt, 6pt).find(size => widths(item, size, space.width).sum() <= space.width + 1pt)
    let size = if size == none { 6pt } else { size }
    let columns = widths(item, size, space.width)
    set text(size, number-width: "tabular")
    set par(leading: 0.5em)
    table(
      columns: columns.map(one => one / 1pt * 1fr),
      align: (x, y) => (if item.columns.at(x).numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
      inset: (x, y) => (left: if after-number(item, x) { 12pt } else { 4pt }, rest: 4pt),
      stroke: (x, y) => (bottom: if y == 0 { 0.6pt + colour("muted") } else { 0.4pt + colour("rule") }),
      table.header(..item.columns.map(column => text(weight: "semibold", fill: colour("muted"), column.title))),
      ..item.rows.flatten().map(cell => table.cell(breakable: false, cell)),
    )
  })
  block(breakable: item.rows.len() > 8 or item.notes.len() > 6, above: 15pt, below: 12pt, {
    if captioned { caption(item.title) }
    block(below: 6pt, body)
    for line in item.notes { note(line) }
  })
}

#let show-block(item, under: none) = {
  if item.kind == "text" {
    if item.style == "heading" { heading(level: 2, item.text) } else if item.style == "lead" {
      block(above: 12pt, below: 12pt, sticky: under != none, text(11.5pt, item.text))
    } else if item.style == "note" { block(above: 10pt, note(item.text)) } else { par(item.text) }
  } else if item.kind == "callout" {
    block(fill: colour(item.tone + "_fill"), radius: 3pt, inset: 9pt, width: 100%, above: 12pt, below: 12pt, text(fill: colour(item.tone), item.text))
  } else if item.kind == "table" { data-table(item, item.title != under) } else {
    block(breakable: false, above: 15pt, below: 12pt, {
      caption(item.title)
      layout(space => {
        let natural = measure(image(item.file))
        image(item.file, alt: item.title, width: natural.width * calc.min(1, space.width / natural.width, 600pt / natural.height))
      })
      if item.note != "" { note(item.note) }
    })
  }
}

#for name in doc.attachments { pdf.attach(name, relationship: "data", description: name) }

#block(below: 10pt, text(21pt, weight: "semibold", par(leading: 9pt, doc.title)))
#block(below: 16pt, text(11pt, fill: colour("muted"), doc.subtitle))
#for item in doc.front { show-block(item) }
#if doc.sections.len() > 0 { pagebreak() }
#for section in doc.sections {
  heading(level: 1, section.title)
  // Two narrow plots in a row stand side by side.
  let waiting = none
  for (index, item) in section.blocks.enumerate() {
    let narrow = item.kind == "plot" and item.narrow
    if waiting != none and narrow {
      block(above: 15pt, grid(columns: (1fr, 1fr), column-gutter: 14pt, show-block(waiting), show-block(item)))
      waiting = none
    } else {
      if waiting != none { show-block(waiting) }
      waiting = if narrow { item }
      if not narrow { show-block(item, under: if index == 0 { section.title }) }
    }
  }
  if waiting != none { show-block(waiting) }
}
