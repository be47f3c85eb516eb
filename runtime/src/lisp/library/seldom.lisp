;;; The standard's functions that few programs call: on conditions, packages, files, streams, printing and places.

(defun arithmetic-error-operation (condition)
  (slot-value condition '%operation))

(defun arithmetic-error-operands (condition)
  (slot-value condition '%operands))

(defun cell-error-name (condition)
  (slot-value condition '%name))

(defun file-error-pathname (condition)
  (slot-value condition '%pathname))

(defun stream-error-stream (condition)
  (slot-value condition '%stream))

(defun compute-restarts (&optional condition)
  (copy-list %*restarts*))

(defun restart-name (restart)
  (car restart))

(defun invoke-restart-interactively (restart)
  (invoke-restart restart))

(defun store-value (value &optional condition)
  (and (find-restart 'store-value) (invoke-restart 'store-value value)))

(defmacro with-condition-restarts (condition restarts &body body)
  `(progn ,condition ,restarts ,@body))

(defun packagep (value)
  (and (keywordp value) (eq value (find-package value))))

(defun package-nicknames (package)
  (case (find-package package) (:common-lisp (list "CL")) (:common-lisp-user (list "CL-USER"))))

(defun package-use-list (package)
  (and (not (member (find-package package) '(:common-lisp :keyword))) (list :common-lisp)))

(defun package-shadowing-symbols (package)
  nil)

(defun delete-package (package)
  (remprop (find-package package) '%package)
  t)

(defun unuse-package (packages &optional package)
  t)

(defun unexport (symbols &optional package)
  t)

(defun shadowing-import (symbols &optional package)
  t)

(defun find-all-symbols (name)
  (list (intern (string name))))

(defun file-write-date (file)
  ;; A run must not depend on when its files were written, and the standard allows NIL for a date that is not known.
  (truename file)
  nil)

(defun file-author (file)
  nil)

(defun host-namestring (file)
  "")

(defun wild-pathname-p (file &optional field)
  (and (find-if (lambda (character) (find character "*?"))
                (or (ecase field
                      ((nil) (namestring file)) (:directory (directory-namestring file)) (:name (pathname-name file))
                      (:type (pathname-type file)) ((:host :device :version) nil))
                    ""))
       t))

(defun %matches-wild (text pattern)
  (let ((pieces (%split pattern #\*)) (at 0))
    (if (cdr pieces)
        (and (eql (search (first pieces) text) 0)
             (loop for piece in (butlast pieces)
                   always (let ((found (search piece text :start2 at))) (and found (setq at (+ found (length piece))))))
             (let ((start (- (length text) (length (car (last pieces))))))
               (and (>= start at) (string= (car (last pieces)) text :start2 start))))
        (string= text pattern))))

(defun pathname-match-p (file pattern)
  (loop for part in (list #'directory-namestring #'pathname-name #'pathname-type)
        for wanted = (funcall part pattern)
        always (or (zerop (length wanted)) (%matches-wild (or (funcall part file) "") wanted))))

(defun stream-element-type (stream)
  'character)

(defun stream-external-format (stream)
  :utf-8)

(defun interactive-stream-p (stream)
  nil)

(defun make-concatenated-stream (&rest streams)
  (make-string-input-stream
   (with-output-to-string (text)
     (dolist (stream streams)
       (loop for character = (read-char stream nil) while character do (write-char character text))))))

(defmacro formatter (control)
  `(lambda (stream &rest arguments) (apply #'format stream ,control arguments)))

(defmacro pprint-logical-block ((stream list &key prefix per-line-prefix suffix) &body body)
  (let ((stream (case stream ((nil) '*standard-output*) ((t) '*terminal-io*) (t stream))) (left (gensym)) (name (gensym)))
    `(let ((,left ,list))
       (if (listp ,left)
           (progn (princ (or ,prefix ,per-line-prefix "") ,stream)
                  (block ,name
                    (macrolet ((pprint-pop () '(pop ,left))
                               (pprint-exit-if-list-exhausted () '(unless ,left (return-from ,name))))
                      ,@body))
                  (princ (or ,suffix "") ,stream))
           (write ,left :stream ,stream))
       nil)))

(defun pprint-newline (kind &optional stream)
  (and (eq kind :mandatory) (terpri stream)))

(defun pprint-indent (relative-to count &optional stream)
  nil)

(defun pprint-tab (kind column step &optional stream)
  (format (or stream t) (if (member kind '(:line :section)) "~v,vt" "~v,v@t") column step))

(defun pprint-fill (stream list &optional (parenthesised t) at-sign)
  (format (or stream t) (if (and (listp list) (not parenthesised)) "~{~s~^ ~}" "~s") list))

(defun pprint-linear (stream list &optional (parenthesised t) at-sign)
  (pprint-fill stream list parenthesised))

(defun get-setf-expansion (place &optional environment)
  (let* ((place (macroexpand place environment))
         (variables (and (consp place) (mapcar (lambda (argument) (gensym)) (cdr place))))
         (reader (if (consp place) (cons (car place) variables) place))
         (new (gensym)))
    (when (and (consp place) (member (car place) '(getf values the)))
      (error "`get-setf-expansion` cannot take apart a place inside `~(~a~)`: use `setf` on it" (car place)))
    (values variables (and (consp place) (cdr place)) (list new) `(setf ,reader ,new) reader)))

(defun nsubst-if-not (new test tree &key key)
  (subst-if new (complement test) tree :key key))

(defun hash-table-rehash-size (table)
  1.5)

(defun hash-table-rehash-threshold (table)
  1.0)

(defun array-displacement (array)
  (values nil 0))

(defun upgraded-array-element-type (type &optional environment)
  (if (subtypep type 'character) 'character t))

(defun machine-type ()
  nil)

(defun machine-version ()
  nil)

(defun software-version ()
  nil)

(defun short-site-name ()
  nil)

(defun long-site-name ()
  nil)
