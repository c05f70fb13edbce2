//! The results, as a Markdown table that also reads well in a terminal.

pub struct Row {
    measure: String,
    result: String,
    /// With whether it was met.
    goal: Option<(String, bool)>,
}

impl Row {
    pub fn new(measure: impl Into<String>, result: impl Into<String>) -> Row {
        Row { measure: measure.into(), result: result.into(), goal: None }
    }

    pub fn goal(self, goal: impl Into<String>, met: bool) -> Row {
        Row { goal: Some((goal.into(), met)), ..self }
    }

    pub fn is_missed(&self) -> bool {
        matches!(self.goal, Some((_, false)))
    }

    fn cells(&self) -> [&str; 4] {
        match &self.goal {
            Some((goal, met)) => [&self.measure, &self.result, goal, if *met { "met" } else { "missed" }],
            None => [&self.measure, &self.result, "", ""],
        }
    }
}

pub fn render(rows: &[Row]) -> String {
    let mut lines = vec![["Measure", "Result", "Goal", "Verdict"]];
    lines.extend(rows.iter().map(Row::cells));
    let width = |column: usize| lines.iter().map(|cells| cells[column].chars().count()).max().unwrap_or(0);
    let widths = [0, 1, 2, 3].map(width);
    let rule = widths.map(|width| "-".repeat(width));
    lines.insert(1, rule.each_ref().map(String::as_str));
    let line = |cells: &[&str; 4]| {
        let padded = cells.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} "));
        padded.collect::<String>() + "|\n"
    };
    lines.iter().map(line).collect()
}
