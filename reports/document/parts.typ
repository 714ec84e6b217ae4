// What a claim's page is written with. Every number and verdict word comes from the results.

#let data = json(bytes(sys.inputs.data))
#for (i, c) in data.claims.enumerate() {
  data.claims.at(i).rows = c.groups.map(g => g.rows).join()
}
#let claim(name) = data.claims.find(c => c.name == name)

#let ink = rgb("#22262b")
#let muted = rgb("#5b626c")
#let accent = rgb("#0b5d91")
#let hairline = 0.5pt + rgb("#d5d9df")
#let sans = text.with(font: ("Inter", "STIX Two Math"))

// An HTML element with a class; in the PDF, `paged(body)`.
#let styled(tag, class, paged, body) = context if target() == "html" {
  html.elem(tag, attrs: (class: class), body)
} else { paged(body) }

// Numbers

#let num(x, digits: 3) = {
  let (whole, ..rest) = str(calc.abs(calc.round(float(x), digits: digits))).split(".")
  let groups = whole.clusters().rev().chunks(3).map(group => group.rev().join()).rev()
  let fraction = (rest.at(0, default: "") + "0" * digits).slice(0, digits)
  if calc.round(float(x), digits: digits) < 0 { "−" }
  groups.join(",") + if digits > 0 { "." + fraction }
}
#let percent(x, digits: 0) = num(100 * x, digits: digits) + "%"
#let scientific(x) = {
  let power = calc.floor(calc.log(x) + 1e-9)
  let factor = calc.round(x / calc.pow(10.0, power), digits: 1)
  if factor == 1 { $10^#power$ } else { $#factor times 10^#power$ }
}
#let plural(n, word) = [#n #word#if n != 1 [s]]

// Results. Named arguments select by `label`, by `expected` or by a parameter.

#let rows(c, experiment, ..where) = {
  let wanted = (expected: "confirmed") + where.named()
  let found = c.rows.filter(r => {
    let fields = r + r.params
    let fits = wanted.pairs().all(((key, value)) => fields.at(key, default: none) == value)
    fits and experiment in (r.experiment, none)
  })
  assert(found.len() > 0, message: c.name + " has no check " + repr((experiment, wanted)))
  found
}
#let row(c, experiment, ..where) = rows(c, experiment, ..where).first()

// "confirmed in all 11 checks", or "confirmed in 9 and refuted in 2 of 11 checks".
#let outcome(c, experiment, ..where) = {
  let verdicts = rows(c, experiment, ..where).map(r => r.verdict)
  let (kinds, n) = (verdicts.dedup(), verdicts.len())
  if kinds.len() > 1 {
    let counts = kinds.map(kind => [#kind in #verdicts.filter(v => v == kind).len()])
    [#counts.join(", ", last: " and ") of #n checks]
  } else if n == 1 { kinds.first() } else if n == 2 [#kinds.first() in both checks] else [
    #kinds.first() in all #n checks]
}
#let rival(c, experiment, label) = outcome(c, experiment, expected: "refuted", label: label)

#let badge(word, good) = styled(
  "span",
  if good { "badge good" } else { "badge bad" },
  body => box(text(fill: rgb(if good { "#00694b" } else { "#b3400a" }), body)),
  if good [✓~#word] else [*✗~#word*],
)

// Blocks

#let boxed(class, color, body) = styled("div", class, block.with(
  width: 100%,
  inset: (x: 10pt, y: 8pt),
  fill: color.lighten(94%),
  stroke: (left: 2pt + color),
  breakable: false,
), body)
#let statement = boxed.with("statement", accent)
#let alert = boxed.with("alert", rgb("#b3400a"))

#let lead(title, body) = [#styled("b", "lead", sans.with(size: 0.84em, weight: "bold"), title) #body]
#let assumptions = lead.with[Assumptions.]
#let derivation = lead.with[Why.]

#let chart(c, name, caption) = {
  let picture = image(bytes(c.figures.at(name)), format: "svg", width: 100%, alt: c.title + ": " + name)
  let prefix = if name in c.illustrations [_Illustration._ ]
  let body = styled("div", "scroll", it => it, picture)
  figure(body, kind: image, caption: prefix + caption)
}

// `aligns` has an "l" or an "r" for each column. A cell may be `spanning(..)` the whole row.
#let spanning(body) = (spanning: body)
#let listing(columns, aligns, header, cells, size: 7.6pt, pad: (x: 4pt, y: 3.3pt)) = context {
  let cell(it, heading) = if type(it) == dictionary {
    table.cell(colspan: aligns.len(), heading(it.spanning))
  } else { it }
  if target() == "html" {
    let right = aligns.clusters().enumerate().filter(a => a.last() == "r")
    let class = ("scroll", ..right.map(a => "right" + str(a.first() + 1))).join(" ")
    html.elem("div", attrs: (class: class), table(
      columns: aligns.len(),
      table.header(..header),
      ..cells.map(it => cell(it, strong)),
    ))
  } else {
    set par(justify: false, leading: 0.5em)
    show: sans.with(size: size, hyphenate: false)
    show table.cell: it => {
      set text(number-width: "tabular") if aligns.at(it.x) == "r"
      it
    }
    table(
      columns: columns,
      align: aligns.clusters().map(a => if a == "r" { right } else { left }),
      inset: pad,
      stroke: (x, y) => (bottom: if y == 0 { 0.7pt + ink } else { hairline }),
      table.header(..header.map(text.with(fill: muted))),
      ..cells.map(it => if type(it) == dictionary {
        table.header(level: 2, repeat: false, cell(it, text.with(weight: "bold", fill: accent)))
      } else { it }),
    )
  }
}
