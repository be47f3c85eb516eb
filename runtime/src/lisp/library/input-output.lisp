;;; Opening, reading, writing and loading, and the functions on pathnames.

(defun load (file &key verbose print (if-does-not-exist t) external-format)
  ;; A task often begins by loading ACT-R itself, which is here already.
  (or (and (member (pathname-name file) '("load-act-r" "load-single-threaded-act-r") :test #'equalp) t)
      (let ((*readtable* *readtable*) (source (%source-of file)))
        (%refuse-copied-extra source)
        (%load source if-does-not-exist))))

;; These extras are written against ACT-R's insides. A copy may have been changed, so the built-in one cannot stand for it.
(defun %refuse-copied-extra (file)
  (let* ((name (pathname-name file))
         (extra (cdr (assoc name '(("blending" . "blending") ("emma" . "emma") ("new-threads" . "threads")
                                   ("motor-extension" . "extended-motor-actions") ("tracker" . "tracker")
                                   ("act-touch" . "act-touch") ("associative-learning" . "associative-learning"))
                            :test #'equalp))))
    (when (and extra (probe-file file) (search (format nil "Filename    : ~a.lisp" name) (%file-text file)))
      (error "`~a` is the source of one of ACT-R's extras, which cannot be loaded here: put `(require-extra ~s)` in place ~
              of loading it. Changes made in that copy will have no effect" (file-namestring file) extra))))

;; A source file is as fast as it will ever be, so nothing is compiled, and the source stands for its compiled file.
(defun compile-file (file &rest options)
  (let ((source (truename (merge-pathnames file (make-pathname :type (if (probe-file file) nil "lisp")))))
        (compiled (apply #'compile-file-pathname file options)))
    (push (cons (namestring compiled) source) (get 'compile-file '%sources))
    (values compiled nil nil)))

(defun compile-file-pathname (file &key output-file &allow-other-keys)
  (merge-pathnames (or output-file "") (make-pathname :type "fasl" :defaults (or (probe-file file) file))))

(defun %source-of (file)
  (cond ((cdr (assoc (namestring file) (get 'compile-file '%sources) :test #'equal)))
        ((equalp (pathname-type file) "fasl") (make-pathname :type "lisp" :defaults file))
        (t file)))

(defun open (file &key (direction :input) element-type (if-exists :error) (if-does-not-exist :default) external-format)
  (let ((exists (if (member direction '(:input :probe)) (probe-file file)
                    (%exists file (or (null if-does-not-exist) (not (member if-exists '(:supersede :append :overwrite))))))))
    (flet ((refuse (control) (error 'file-error :pathname file :message (format nil control (namestring file)))))
      (cond ((member (if (consp element-type) (car element-type) element-type) '(unsigned-byte signed-byte bit))
             (refuse "`~a` cannot be opened as bytes: files hold text here, so leave out `:element-type`"))
            ((and (not exists) (or (null if-does-not-exist) (eq direction :probe))) nil)
            ((member direction '(:input :probe))
             (when (and (not exists) (eq if-does-not-exist :create)) (close (%open-output file :append)))
             (%open-input file))
            ((and (not exists) (or (eq if-does-not-exist :error)
                                   (and (eq if-does-not-exist :default) (member if-exists '(:append :overwrite)))))
             (refuse "`~a` does not exist: give `:if-does-not-exist :create` to make it"))
            ((and exists (null if-exists)) nil)
            ((and exists (eq if-exists :error))
             (refuse "`~a` exists already: give `:if-exists :supersede` to replace it, or `:if-exists :append`"))
            (t (when (and exists (eq if-exists :rename))
                 (%rename-file file (concatenate 'string (namestring file) ".bak")))
               (%open-output file if-exists))))))

(defun close (stream &key abort)
  (%close stream abort))

(defmacro with-open-stream ((variable stream) &body body)
  (let ((opened (gensym)) (failed (gensym)))
    `(let ((,opened ,stream) (,failed t))
       (unwind-protect (multiple-value-prog1 (let ((,variable ,opened)) ,@body) (setq ,failed nil))
         (when ,opened (%close ,opened ,failed))))))

(defmacro with-open-file ((variable file &rest options) &body body)
  `(with-open-stream (,variable (open ,file ,@options)) ,@body))

(defmacro with-output-to-string ((variable &optional string &key element-type) &body body)
  (let ((stream (gensym)))
    (if string
        `(let ((,variable ,string)) ,@body)
        `(let ((,stream (make-string-output-stream)))
           (let ((,variable ,stream)) ,@body)
           (get-output-stream-string ,stream)))))

(defun make-string-input-stream (string &optional start end)
  (%string-input string start end))

(defmacro with-input-from-string ((variable string &key start end) &body body)
  `(let ((,variable (%string-input ,string ,start ,end))) ,@body))

(defmacro with-standard-io-syntax (&body body)
  `(let ((*print-pretty* nil) (*print-case* :upcase) (*print-length* nil) (*print-level* nil)
         (*print-base* 10) (*print-radix* nil) (*read-base* 10) (*read-eval* t) (*readtable* (copy-readtable nil))
         (*read-default-float-format* 'single-float))
     ,@body))

(defun %at-end (errorp value)
  (if errorp (error 'end-of-file :message "there is nothing more to read") value))

(defun read (&optional stream (eof-error-p t) eof-value recursive-p)
  (multiple-value-bind (value found) (if (second *readtable*) (%read-with-table stream) (%read stream))
    (if found value (%at-end eof-error-p eof-value))))

(defun read-from-string (string &optional (eof-error-p t) eof-value &key start end preserve-whitespace)
  (multiple-value-bind (value position)
      (if (second *readtable*)
          (with-input-from-string (stream string :start start :end end)
            (multiple-value-bind (value found) (%read-with-table stream)
              (values value (and found (+ (or start 0) (file-position stream))))))
          (%read-from-string string start end))
    (if position (values value position) (values (%at-end eof-error-p eof-value) (length string)))))

(defun read-line (&optional stream (eof-error-p t) eof-value recursive-p)
  (multiple-value-bind (line unfinished) (%read-line stream)
    (values (or line (%at-end eof-error-p eof-value)) unfinished)))

(defun read-char (&optional stream (eof-error-p t) eof-value recursive-p)
  (or (%read-char stream) (%at-end eof-error-p eof-value)))

(defun peek-char (&optional type stream (eof-error-p t) eof-value recursive-p)
  (loop for character = (%read-char stream)
        do (cond ((null character) (return (%at-end eof-error-p eof-value)))
                 ((if (eq type t) (char> character #\Space) (or (null type) (eql type character)))
                  (unread-char character stream)
                  (return character)))))

(defun read-char-no-hang (&optional stream eof-error-p eof-value)
  (read-char stream eof-error-p eof-value))

(defun listen (&optional stream)
  (and (peek-char nil stream nil) t))

(defun read-sequence (sequence stream &key (start 0) end)
  (let ((characters (loop repeat (- (or end (length sequence)) start)
                          for character = (%read-char stream)
                          while character collect character)))
    (replace sequence characters :start1 start)
    (+ start (length characters))))

(defun write-sequence (sequence stream &key start end)
  (write-string (coerce sequence 'string) stream :start start :end end)
  sequence)

(defun clear-input (&optional stream)
  nil)

(defun clear-output (&optional stream)
  nil)

(defun make-synonym-stream (symbol)
  (symbol-value symbol))

(defun write (value &rest settings &key stream (escape *print-escape*) readably (base *print-base*) &allow-other-keys)
  (let ((*print-pretty* (getf settings :pretty *print-pretty*))
        (*print-case* (getf settings :case *print-case*))
        (*print-length* (getf settings :length *print-length*))
        (*print-level* (getf settings :level *print-level*))
        (*print-base* base)
        (*print-radix* (getf settings :radix *print-radix*))
        (*print-right-margin* (getf settings :right-margin *print-right-margin*)))
    (if (or escape readably) (prin1 value stream) (princ value stream))
    value))

(defun write-to-string (value &rest settings)
  (with-output-to-string (stream) (apply #'write value :stream stream settings)))

(defun %split (text separator)
  (loop for start = 0 then (1+ end)
        for end = (position separator text :start start)
        collect (subseq text start end)
        while end))

(defun pathname-directory (file)
  (let ((parts (butlast (%split (directory-namestring file) #\/))))
    (and parts (cons (if (equal (car parts) "") :absolute :relative)
                     (sublis '((".." . :up) ("*" . :wild)) (remove "" parts :test #'equal) :test #'equal)))))

(defun make-pathname (&key host device (directory nil directory-p) (name nil name-p) (type nil type-p) version (defaults "") case)
  (flet ((text (part) (case part (:wild "*") ((:up :back) "..") (:unspecific nil) (t part))))
    (%make-pathname (cond ((not directory-p) (directory-namestring defaults))
                          ((stringp directory) (format nil "/~a/" (string-trim "/" directory)))
                          (t (format nil "~:[~;/~]~{~a/~}" (eq (car directory) :absolute) (mapcar #'text (cdr directory)))))
                    (if name-p (text name) (pathname-name defaults))
                    (if type-p (text type) (pathname-type defaults)))))

(defun merge-pathnames (file &optional (defaults *default-pathname-defaults*) version)
  (%merge-pathnames file defaults))

(defun file-namestring (file)
  (format nil "~@[~a~]~@[.~a~]" (pathname-name file) (pathname-type file)))

(defun parse-namestring (text &optional host defaults)
  (pathname text))

(defun logical-pathname (text)
  (pathname text))

(defun enough-namestring (file &optional (defaults *default-pathname-defaults*))
  (let ((text (namestring file)) (folder (directory-namestring defaults)))
    (if (eql (search folder text) 0) (subseq text (length folder)) text)))

(defun pathname-host (file)
  nil)

(defun pathname-device (file)
  nil)

(defun pathname-version (file)
  nil)

(defun user-homedir-pathname ()
  (truename "~/"))

(defun truename (file)
  (or (probe-file file) (error 'file-error :pathname file :message (format nil "`~a` does not exist" (namestring file)))))

(defun rename-file (file new-name)
  (%rename-file file (merge-pathnames new-name file)))

(defun directory (pattern &key &allow-other-keys)
  (%folder-entries (directory-namestring pattern) (file-namestring pattern)))
