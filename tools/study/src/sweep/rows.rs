//! A sweep's table together with its file: which earlier rows it takes up, and which files it must keep away from.

use mindfield_grammar::Source;

use super::earlier::{Reader, older_seeds};
use super::fingerprint::{FORMAT_VERSION, FileHashes, Fingerprint};
use super::long::Long;
use super::plan::{Plan, RunResult};
use super::row_writer::{Leftovers, RowWriter};
use super::table::Table;
use crate::Result;
use crate::output::{OutputFile, claim, keep_apart};

pub(super) struct Rows {
    pub table: Table,
    pub fingerprint: Fingerprint,
    writer: Option<RowWriter>,
    /// Every file that the command may write.
    outputs: [Option<OutputFile>; 4],
    /// Whether the rows are of an older version, and so are only summed up.
    are_older: bool,
    notes: Vec<String>,
}

impl Rows {
    /// Loads what the plan runs, claims the file, and takes up the rows in it that are to stay.
    pub fn open(plan: &Plan, report: Option<OutputFile>) -> Result<Self> {
        let csv = claim(plan.spec.csv.as_ref())?;
        let fingerprint = Fingerprint::of(&plan.runner)?;
        plan.check_keys()?;
        let writer = csv.clone().map(RowWriter::open).transpose()?;
        let on_disk = writer.as_ref().filter(|writer| !writer.finished().is_stream());
        let outputs = [csv, claim(on_disk.map(RowWriter::part))?, report, claim(plan.spec.long.as_ref())?];
        plan.runner.protect(&outputs.each_ref())?;
        let (table, notes) = (Table::new(&plan.grid.axes), Vec::new());
        let mut rows = Self { table, fingerprint, writer: None, outputs, are_older: false, notes };
        rows.writer = writer.map(|writer| rows.take_up(plan, writer)).transpose()?;
        rows.keep_outputs_apart(plan).map(|()| rows)
    }

    fn take_up(&mut self, plan: &Plan, mut writer: RowWriter) -> Result<RowWriter> {
        let (path, table) = (writer.finished().path().to_owned(), &mut self.table);
        let mut reader = Reader { runner: &plan.runner, axes: &plan.grid.axes, fingerprint: &mut self.fingerprint };
        if writer.finished().is_stream() {
            return Ok(writer);
        }
        if !plan.spec.resume {
            // Shards that take turns at one file keep each other's rows.
            let mut others = table.clone();
            if plan.spec.shard.is_some()
                && reader.read(&path, &mut others).is_ok_and(|it| it.version == Some(FORMAT_VERSION))
            {
                plan.numbers().for_each(|number| drop(others.rows.swap_remove(&plan.id(number))));
                *table = others;
            }
            writer.start(Leftovers { in_file: true, in_part: true }, false);
            return Ok(writer);
        }
        let mut unfinished = table.clone();
        let part = reader.read(writer.part(), &mut unfinished);
        if let Ok(part) = part.as_ref().map(|part| *part)
            && part.version == Some(FORMAT_VERSION)
        {
            // The file may hold more of this sweep, or else the one that it was to replace.
            *table = unfinished.clone();
            let is_taken_up =
                reader.read(&path, table).is_ok_and(|it| it.version == part.version && !it.has_other_lines);
            if !is_taken_up {
                *table = unfinished;
            }
            writer.start(Leftovers { in_file: !is_taken_up, in_part: part.has_other_lines }, true);
            return Ok(writer);
        }
        let file = reader.read(&path, table)?;
        if file.version.is_none() && part?.version.is_some() {
            return Err(older_seeds(writer.part()));
        }
        self.are_older = file.version.is_some_and(|version| version < FORMAT_VERSION);
        if self.are_older {
            if !self.pending(plan).is_empty() {
                return Err(older_seeds(&path));
            }
            self.notes.push("these rows are of version 1, whose runs had other seeds than new ones".to_owned());
        }
        writer.start(Leftovers { in_file: file.has_other_lines, in_part: true }, false);
        Ok(writer)
    }

    /// Refuses outputs that would replace a file which any row has read, here or elsewhere, now or earlier.
    fn keep_outputs_apart(&self, plan: &Plan) -> Result {
        let later = self.fingerprint.later().keys().map(|name| self.fingerprint.path_of(name));
        keep_apart(
            &self.outputs.each_ref(),
            later.chain(plan.spec.design.clone()).chain(plan.runner.sources().iter().map(Source::name).map(Into::into)),
        )
    }

    /// The runs of the plan that have no row yet, or one that another try may better.
    pub fn pending(&self, plan: &Plan) -> Vec<usize> {
        let is_done = |id| if self.are_older { self.table.rows.contains_key(&id) } else { self.table.is_done(&id) };
        plan.numbers().filter(|&number| self.table.rows.is_empty() || !is_done(plan.id(number))).collect()
    }

    /// Adds the row of a run that read these files, and writes it out.
    pub fn add(&mut self, plan: &Plan, number: usize, result: RunResult, read: FileHashes) -> Result {
        let known = self.fingerprint.later().len();
        let stamp = self.fingerprint.stamp(read)?;
        if self.fingerprint.later().len() > known {
            keep_apart(&self.outputs.each_ref(), stamp.files.keys().map(|name| self.fingerprint.path_of(name)))?;
        }
        let id = plan.id(number);
        let seed = plan.runner.seed_of(plan.spec.run.seed, id.1 - 1);
        match (self.table.add(id, seed, result, stamp), &mut self.writer) {
            (Some(place), Some(writer)) => writer.add(&self.table, place),
            _ => Ok(()),
        }
    }

    /// Leaves the file tidy, with runs still to do.
    pub fn pause(&mut self) -> Result {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.pause(&self.table))
    }

    /// Puts the rows in order, in the file too.
    pub fn finish(&mut self, plan: &Plan) -> Result {
        self.keep_outputs_apart(plan)?;
        self.table.sort(&plan.grid);
        if plan.runner.scenario().is_some() {
            // Which files had been read by the time of a trial depends on the order in which the trials ran.
            self.table.share_files(self.fingerprint.later());
        }
        let finished = self.writer.as_mut().map_or(Ok(()), |writer| writer.finish(&self.table));
        self.close();
        let [.., long] = &self.outputs;
        let mut long = long.iter().filter(|_| self.table.has_results());
        finished.and_then(|()| long.try_for_each(|file| file.write_with(|out| Long::of(&self.table).write(out))))
    }

    /// Lets go of the file.
    pub fn close(&mut self) {
        self.notes.extend(self.writer.take().into_iter().flat_map(|writer| writer.notes));
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().chain(self.writer.iter().flat_map(|writer| &writer.notes)).cloned().collect()
    }
}
