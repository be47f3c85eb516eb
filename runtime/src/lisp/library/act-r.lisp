;;; The helpers that come with ACT-R and need no model.

(defun %load-file (file missing)
  ;; The source of an extra in ACT-R's own folder stands for that extra.
  (destructuring-bind (&optional host folder name &rest more) (and (stringp file) (%split (string-downcase file) #\;))
    (if (and (equal host "act-r:extras") name (not more)
             (member (string-right-trim "." (subseq name 0 (position #\. name)))
                     (list folder "bl-inhibition" "motor-extension" "new-threads" "save-chunks-and-productions")
                     :test #'string=))
        (require-extra folder)
        (load file :if-does-not-exist missing))))

(defun actr-load (file)
  (or (%load-file file nil)
      (print-warning "`actr-load` finds no file `~a`, and goes on without it" file)))

(defun compile-and-load (file)
  (%load-file file t))

(defun smart-load (folder file &optional error)
  (load (merge-pathnames file folder)))

(defmacro while (test &body body)
  `(do () ((not ,test)) ,@body))

(defmacro aif (test then &optional else)
  `(let ((it ,test)) (if it ,then ,else)))

(defmacro awhen (test &body body)
  `(aif ,test (progn ,@body)))

;; ACT-R's own code takes locks, and tasks copy the habit. With one thread there is nothing to wait for.
(defun make-lock (&optional name)
  (list name))

(defun make-recursive-lock (&optional name)
  (list name))

(defmacro with-lock-held ((lock) &body body)
  `(progn ,lock ,@body))

(defmacro with-recursive-lock-held ((lock) &body body)
  `(progn ,lock ,@body))

(defun (setf production-u) (value production)
  (set-production-u production value))

(defun (setf production-utility) (value production)
  (set-production-utility production value))

(defun (setf production-at) (value production)
  (set-production-at production value))

(defun (setf production-reward) (value production)
  (set-production-reward production value))

(defun (setf production-user-created) (value production)
  (set-production-user-created production value))

;; The motor module's classes are defined when a task first mentions one.
(defun %mention-classes (names)
  (when (and (some (lambda (name)
                     (and (member name '(pm-module motor-module dual-execution-motor-module movement-style hfrt-movement
                                         punch peck peck-recoil ply hand-ply virtual-keyboard))
                          (not (get name '%class))))
                   names)
             (fboundp '%motor-classes))
    (%motor-classes)))

(defun %check-style-method (name specialisers)
  (when (and (member name '(compute-prep-time compute-exec-time compute-finish-time feat-differences prepare-features
                            queue-output-events prepare-movement perform-movement finish-movement))
             (intersection specialisers '(movement-style hfrt-movement punch peck peck-recoil ply hand-ply cursor-ply)))
    (%warn (format nil "built-in movements do not call this method on `~(~a~)`: only styles from `defstyle` do" name))))

(defun %style-slots (features)
  (mapcar (lambda (slot) `(,slot :accessor ,slot :initarg ,(sym->key slot) :initform nil)) features))

(defmacro defstyle (name parent &rest features)
  `(progn (defclass ,name ,(or (mklist parent) '(movement-style)) ,(%style-slots features)
            (:default-initargs :style-name ,(sym->key name) :feature-slots ',features))
          (setf (get ',name '%style) t)
          (defmethod ,name ((module pm-module) &key ,@features request-spec)
            (unless (or (check-jam module) (check-specs ',name ,@features))
              (prepare-movement module (make-instance ',name :request-spec request-spec
                                                      ,@(loop for slot in features append (list (sym->key slot) slot))))))))

(defun finger-loc-m (module hand finger &key (current t))
  (%motor-classes)
  (%fingertip (%hand-pos hand current) finger))

(defun set-default-keyboard (class)
  (%motor-classes)
  (%default-keyboard (or (%keyboard class) (error "`~(~a~)` is no subclass of `virtual-keyboard`" class)))
  class)

(defun specify-key (keyboard x y names &key (default t) style hand-loc)
  ;; `*act-r-virtual-keyboard*` holds the name of its class, so that it costs nothing until it is changed.
  (when (eq keyboard 'virtual-keyboard)
    (%motor-classes)
    (setq keyboard (%keyboard keyboard))
    (unless (%default-keyboard) (%default-keyboard keyboard)))
  (%specify-key keyboard x y names default style (keyboard-hand-location keyboard hand-loc)))

(defun compute-sji (module source chunk)
  (sji-fct source chunk))

(defun chunks-similarity (module requested found &optional trace)
  (similarity-fct requested found))

(defun add-chunk-into-dm (module chunk)
  (add-dm-chunks-fct (list chunk)))

(defun merge-chunk-into-dm (module buffer chunk &optional ignore-stuffing)
  (merge-dm-chunks-fct (list chunk)))

(defun (setf dm-finsts) (finsts module)
  (if finsts (error "`dm-finsts` can only be set to `nil`") (reset-declarative-finsts)))

(defun utility-history-name (entry)
  (car entry))

(defun utility-history-time (entry)
  (cdr entry))

(defun %file-text (file)
  (with-open-file (in file)
    (with-output-to-string (text)
      (loop for line = (read-line in nil) while line do (write-line line text)))))

(defun %write-file (file text)
  (with-open-file (out file :direction :output :if-exists :supersede)
    (write-string text out))
  t)

(defun %leaves (tree)
  (let ((found nil))
    (labels ((walk (part)
               (when (consp part) (last part)) ; Refuses a circular list.
               (loop while (consp part) do (walk (pop part)))
               (when part (push part found))))
      (walk tree))
    (nreverse found)))

(defun flatten (tree)
  (%leaves tree))

(defun mklist (value)
  (if (listp value) value (list value)))

(defun mkstr (&rest values)
  (format nil "~{~a~}" values))

(defun neq (a b)
  (not (eq a b)))

(defun hash-table-keys (table)
  (nreverse (mapcar #'car (%table-entries table))))

(defun splice-into-list (list position item)
  (append (subseq list 0 position) (if (listp item) item (list item)) (nthcdr position list)))

(defun sym->key (symbol)
  (intern (symbol-name symbol) :keyword))

(defun string->name (value)
  (if (stringp value) (intern (string-upcase value)) value))

(defun string->number (value)
  (let ((number (and (stringp value) (ignore-errors (read-from-string value)))))
    (if (numberp number) number value)))

(defun string-to-lines (text)
  (%split text #\Newline))

(defun seconds->ms (seconds)
  (round (* seconds 1000)))

(defun ms->seconds (milliseconds)
  (/ milliseconds 1000.0))

(defun ms-round (seconds)
  (/ (round (* seconds 1000)) 1000.0))

(defun rad->deg (radians)
  (* radians (/ 180 pi)))

(defun deg->rad (degrees)
  (* degrees (/ pi 180)))

(defmacro px (point)
  `(svref ,point 0))

(defmacro py (point)
  `(svref ,point 1))

(defmacro pz (point)
  `(svref ,point 2))

(defun dist (a b)
  (sqrt (reduce #'+ (map 'list (lambda (x y) (expt (- x y) 2)) a b))))

(defun expt-coerced (base power)
  (expt base power))

(defun exp-coerced (number)
  (exp number))

(defun log-coerced (number &rest base)
  (apply #'log number base))

(defun sqrt-coerced (number)
  (sqrt number))

(defun tornil (value)
  (typep value 'boolean))

(defun fctornil (value)
  (or (null value) (functionp value) (and (symbolp value) (fboundp value))))

(defun posnum (value)
  (typep value '(real (0))))

(defun nonneg (value)
  (typep value '(real 0)))

(defun numornil (value)
  (typep value '(or null number)))

(defun numorbool (value)
  (typep value '(or boolean number)))

(defun posnumornil (value)
  (typep value '(or null (real (0)))))

(defun nonnegornil (value)
  (typep value '(or null (real 0))))

(defun posnumorbool (value)
  (typep value '(or boolean (real (0)))))

(defun safe> (a b)
  (and (numberp a) (numberp b) (> a b)))

(defun safe>= (a b)
  (and (numberp a) (numberp b) (>= a b)))

(defun safe< (a b)
  (and (numberp a) (numberp b) (< a b)))

(defun safe<= (a b)
  (and (numberp a) (numberp b) (<= a b)))

(defun /-safe (number &rest divisors)
  (reduce #'/ (remove 0 divisors :test #'=) :initial-value number))

(defun square-data (number)
  (* number number))

(defun %sum (numbers)
  (reduce #'+ numbers :initial-value 0.0))

(defun sum-list (numbers)
  (%sum numbers))

(defun square-list (numbers)
  (%sum (mapcar #'* numbers numbers)))

(defun product-list (a b)
  (%sum (mapcar #'* a b)))

(defun numbers-list (data)
  (remove-if-not #'numberp (if (arrayp data)
                               (loop for index below (array-total-size data) collect (row-major-aref data index))
                               (%leaves data))))

(defun %statistic (label results data output function)
  ;; Applies FUNCTION to the numbers of both sets and their count, and reports the result.
  (let ((x (numbers-list results)) (y (numbers-list data)))
    (unless (= (length x) (length y))
      (%warn (format nil "the ~(~a~) is taken between ~d results and ~d data: give as many of each"
                     label (length x) (length y))))
    (let ((value (funcall function x y (min (length x) (length y)))))
      (flet ((report (stream) (format stream "~&~a: ~6,3f~%" label value)))
        (cond ((or (stringp output) (pathnamep output))
               (with-open-file (file output :direction :output :if-exists :append :if-does-not-exist :create)
                 (report file)))
              ((not (eq output t)) (when output (report output)))
              ((current-model) (command-output "~a: ~6,3f" label value))
              (t (act-r-output "~a: ~6,3f" label value))))
      value)))

(defun %mean-deviation (results data &optional (output t))
  (%statistic "MEAN DEVIATION" results data output
              (lambda (x y count)
                (flet ((dot (a b) (%sum (mapcar #'* a b))))
                  (sqrt (/ (max 0.0 (+ (dot x x) (dot y y) (* -2.0 (dot x y)))) count))))))

(defun %correlation (results data &optional (output t))
  (%statistic "CORRELATION" results data output
              (lambda (x y count)
                (flet ((moment (a b) (- (%sum (mapcar #'* a b)) (/ (* (%sum a) (%sum b)) (max count 1)))))
                  (let ((spread (* (sqrt (moment x x)) (sqrt (moment y y)))))
                    (if (zerop spread) (moment x y) (/ (moment x y) spread)))))))

(defun (setf chunk-base-level) (value chunk)
  (set-chunk-base-level chunk value))

(defun (setf chunk-permanent-noise) (value chunk)
  (set-chunk-permanent-noise chunk value))

(defun (setf chunk-creation-time) (value chunk)
  (set-chunk-creation-time chunk value))

(defun (setf chunk-reference-count) (value chunk)
  (set-chunk-reference-count chunk value))

(defun (setf chunk-reference-list) (value chunk)
  (set-chunk-reference-list chunk value))

(defun (setf chunk-sjis) (value chunk)
  (set-chunk-sjis chunk value))

(defun (setf chunk-similarities) (value chunk)
  (set-chunk-similarities chunk value))

(defun (setf chunk-activation) (value chunk)
  (set-chunk-activation chunk value))

(defun (setf chunk-last-base-level) (value chunk)
  (set-chunk-last-base-level chunk value))

(defun (setf chunk-source-spread) (value chunk)
  (set-chunk-source-spread chunk value))
