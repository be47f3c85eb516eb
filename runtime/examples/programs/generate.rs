//! Random Lisp programs that end, and whose values the standard defines.
//!
//! Every name is bound around the whole program, and inner forms only shadow it. So any form may stand anywhere.

/// The definitions that the programs use.
pub const PRELUDE: &str = include_str!("prelude.lisp");

const MAX_DEPTH: u32 = 6;
/// How many forms of a program may have parts of their own.
const MAX_BRANCHES: u32 = 45;

const PROGRAM: &str = "(let ((a 1) (b 2) (c -3) (p (list 4 5 6)) (q nil) (later nil) (*s* 7) (*log* 0) \
    (v (vector 1 2 3)) (h (make-hash-table)) (e (make-hash-table :test 'equal)) (r (make-spot :x 8)) (o (make-instance 'leaf))) \
    (flet ((f (x) (note (+ x a)))) \
      (list (multiple-value-list (catch :x (catch :y (block out (block nil (handler-case (progn $s $s $m) (error () :failed))))))) \
            (mapcar #'funcall later) a b c p q *s* *log* v (hash-table-count h) (hash-table-count e) (spot-x r) (size o))))";

/// A kind of form: its letter, the forms that end a branch, and the others. `$` and a letter stand for another form.
struct Kind(char, &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
const KINDS: [Kind; 7] = [
    Kind('v', &["a", "b", "c", "a", "b", "*s*", "(spot-x r)", "(size o)", "(aref v 1)", "(gethash 1 h 0)"], &[
        "a", "b", "c", "(aref v (mod $i 3))", "(gethash (mod $i 4) h 0)", "(gethash (list (mod $i 3)) e 0)",
        "(slot-value o 'size)", "(spot-x (progn $s r))",
    ]),
    Kind('i', &["a", "b", "c", "a", "b", "*s*", "0", "1", "2", "-7", "(dynamic)", "(incf a)", "(note b)", "(setq b c)"], &[
        "$v", "(+ $i $i)", "(+ $i $i $i)", "(- $i $i)", "(- $i)", "(1+ $i)", "(mod (* $i $i) 1000003)", "(mod $i 8)",
        "(- (* $i 4611686018427387904) 1)", "(values (floor $i 3))", "(floor $i -5)", "(rem $i 5)", "(ash $i -2)",
        "(ash (mod $i 9) 61)", "(logxor $i $i)", "(logand $i $i $i)", "(min $i $i)", "(max $i $i $i)", "(abs $i)",
        "(round $n)", "(floor $n)", "(note $i)", "(note $i)", "(f $i)", "(funcall #'f $i)", "(length $l)",
        "(setf $v $i)", "(incf a (mod $i 9))", "(decf $v)", "(setq a $i)", "(setq b $i c $i)", "(shiftf a b $i)",
        "(if $b $i $i)", "(cond ($b $i) ($b $s $i) (t $i))", "(case (mod $i 4) (0 $i) ((1 2) $i) (t $i))",
        "(or (and $b $i) $i)", "(or (car $l) $i)", "(or (nth (mod $i 3) $l) 0)", "(progn $s $i)", "(prog1 $i $s)",
        "(let ((a $i)) $s $i)", "(let ((a $i) (b $i)) $s $i)", "(let* ((b $i) (c b)) $s $i)", "(let ((c a)) $s (+ c $i))",
        "(let ((*s* $i)) $s $i)", "(let ((*s* $i) (a $i)) $i)", "(let ((p $l)) $s $i)", "(progv '(*s*) (list $i) $i)",
        "(flet ((f (a) $s $i)) (+ (f $i) $i))", "(funcall (lambda (b) $i) $i)", "((lambda (a &optional (b $i)) $i) $i)",
        "(flet ((k (&key (a $i) (b $i given)) (if given $i b))) (+ (k :b $i) (k :a $i :a 0)))",
        "(apply (lambda (&optional (c 0) &rest p) $i) $l)", "(apply #'+ $i $l)",
        "(labels ((down (n a) (if (< n 1) $i (down (1- n) $i)))) (down 2 $i))",
        "(labels ((up (n) (if (> n 1) $i (+ (up (1+ n)) $i)))) (up 0))",
        "(multiple-value-bind (a b) $m (let ((a (or a 0)) (b (or b 0))) $i))", "(or (nth-value 1 $m) 0)", "(or $m 0)",
        "(multiple-value-call #'+ $m $m)", "(destructuring-bind (a &optional (b $i) &rest q) (cons $i $l) $i)",
        "(or (block out $s $i) 0)", "(or (block nil $s $i) 0)", "(or (catch :x $s $i) 0)", "(unwind-protect $i $s)",
        "(handler-case (progn $s $i) (error () $i))", "(or (ignore-errors $s $i) 0)",
        "(or (block caught (handler-bind ((error (lambda (why) (return-from caught (note 5))))) $s $i)) 0)",
        "(reduce (lambda (a b) $i) $l :initial-value $i)", "(count-if (lambda (c) $b) $l)",
        "(or (loop for x in $l sum (let ((a x)) $i)) 0)", "(or (position $i $l) 0)",
        "(or (cdr (assoc (mod $i 3) (list (cons 0 $i) (cons 1 $i)))) 0)", "(getf (list :a $i :b $i) :b)",
        "(weigh o $i)", "(weigh $i r)", "(weigh (mod $i 2) $l)", "(size (make-instance 'leaf :size $i))",
        "(spot-y (make-spot :x $i :y $i))", "(twice $i)", "(symbol-macrolet ((c (aref v 0))) $i)",
    ]),
    Kind('n', &["0.5", "2/3", "-1.25d0", "3", "(mod a 7)"], &[
        "(mod $i 1000)", "(+ $n $n)", "(- $n $n)", "(* $n 1.5)", "(/ $n 4)", "(/ $n 0.3)", "(abs $n)", "(- $n)",
        "(sqrt (float (abs $n)))", "(mod $n 3)", "(if $b $n $n)",
    ]),
    Kind('b', &["t", "nil", "(< a b)", "(evenp c)", "q", "(oddp *log*)"], &[
        "(< $i $i)", "(= $i $i)", "(>= $n $n)", "(/= $i $i)", "(<= $i $i $i)", "(zerop $i)", "(plusp $n)", "(evenp $i)",
        "(oddp $i)", "(eql $i $i)", "(equal $l $l)", "(not $b)", "(and $b $b)", "(or $b $b)", "(and $b $b $b)",
        "(if $b $b nil)", "(member $i $l)", "(endp $l)", "(consp $l)", "(some (lambda (a) $b) $l)", "(progn $s $b)",
    ]),
    Kind('l', &["p", "q", "p", "nil", "(list a b)"], &[
        "(list $i $i)", "(list $i $i $i)", "(cons $i $l)", "(cdr $l)", "(cddr $l)", "(reverse $l)", "(last (append $l $l) 4)",
        "(last (nconc (copy-list $l) (copy-list $l)) 4)", "(mapcar (lambda (a) $i) (copy-list $l))", "(mapcar #'f $l)",
        "(mapcar (lambda (a b) (note (- a b))) $l $l)", "(remove-if (lambda (b) (evenp (note b))) $l)",
        "(stable-sort (copy-list $l) #'< :key #'abs)", "(multiple-value-list $m)", "(setq p $l)", "(push $i q)",
        "(if $b $l $l)", "(let ((q $l)) $s $l)", "(member $i $l)", "`(,$i ,@$l)", "(remove-duplicates $l)",
        "(mapcar #'funcall (loop for x below 2 collect (let ((a (+ x $i))) (lambda () (incf a)))))",
    ]),
    Kind('m', &["a", "(values)", "(values a b)", "(floor c 2)"], &[
        "(values $i $i)", "(values $i $i $i)", "(values $i)", "(+ 0 $i)", "(truncate $i 4)", "(values-list $l)", "(if $b $m $m)",
        "(progn $s $m)", "(let ((*s* $i)) $m)", "(let ((a $i)) $m)", "(multiple-value-prog1 $m $s)", "(unwind-protect $m $s)",
        "(catch :y $s $m)", "(block out $s $m)", "(block nil $s $m)", "(funcall (lambda () $m))", "(or (and $b (+ 0 $i)) $m)",
        "(handler-case $m (error () $m))", "(prog1 (or $m 0) $s)", "(flet ((k () $m)) $s (k))", "(setq c $i)",
    ]),
    Kind('s', &["(note a)", "(incf b)", "(setq c a)", "(pop q)", "(rotatef a b)"], &[
        "$i", "$m", "$l", "$b", "(setf $v $i)", "(setq a $i)", "(psetq a $i b $i)", "(when $b $s $s)", "(unless $b $s)",
        "(when $b (return-from out $m))", "(when $b (return $m))", "(when $b (throw :x $m))", "(when $b (throw :y $m))",
        "(when $b (error \"stop\"))", "(when $b (note (car (opaque $i))))", "(dotimes (i 3) (let ((c i)) $s))",
        "(dolist (x (last $l 3)) (let ((b x)) $s))", "(do ((i 0 (1+ i)) (a $i $i)) ((> i 1) $i) $s)",
        "(let ((n 0)) (tagbody again $s (when $b (go end)) $s (when (< (incf n) 2) (go again)) $s end))",
        "(let ((n 0)) (tagbody again (unwind-protect (when (< (incf n) 3) (funcall (lambda () (go again)))) $s)))",
        "(tagbody (let ((*s* $i)) (when $b (go end)) $s) end)", "(mapc (lambda (a) $s) (last $l 2))",
        "(push (lambda () (incf a)) later)", "(push (lambda () (list b c)) later)", "(remhash (mod $i 4) h)",
        "(multiple-value-setq (a b) (values $i $i))", "(unwind-protect $s $s)",
    ]),
];

/// A program, on one line. `choose(n)` gives a number below `n`.
pub fn program(choose: &mut dyn FnMut(usize) -> usize) -> String {
    let (mut text, mut branches) = (String::new(), MAX_BRANCHES);
    expand(PROGRAM, 0, &mut branches, choose, &mut text);
    text
}

fn expand(template: &str, depth: u32, branches: &mut u32, choose: &mut dyn FnMut(usize) -> usize, text: &mut String) {
    let mut pieces = template.split('$');
    text.extend(pieces.next());
    for piece in pieces {
        let Kind(_, leaves, others) =
            KINDS.iter().find(|kind| piece.starts_with(kind.0)).expect("a kind has this letter");
        let is_leaf = *branches == 0 || (choose(MAX_DEPTH as usize) as u32) < depth.saturating_sub(1);
        let forms = if is_leaf { leaves } else { others };
        *branches -= u32::from(!is_leaf);
        expand(forms[choose(forms.len())], depth + 1, branches, choose, text);
        text.push_str(&piece[1..]);
    }
}
