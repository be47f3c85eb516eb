;;; Control, definitions, and the declarations and packages that are accepted and have no effect.

(defmacro prog2 (first second &body body)
  `(progn ,first (prog1 ,second ,@body)))

(defmacro prog (bindings &body body)
  `(block nil (let ,bindings (tagbody ,@body))))

(defmacro prog* (bindings &body body)
  `(block nil (let* ,bindings (tagbody ,@body))))

(defmacro loop-finish ()
  '(return-from %loop))

(defmacro nth-value (index form)
  `(nth ,index (multiple-value-list ,form)))

(defmacro multiple-value-setq (variables form)
  `(values (setf (values ,@variables) ,form)))

(defmacro ecase (key &rest clauses)
  (let ((value (gensym)))
    `(let ((,value ,key))
       (case ,value
         ,@(mapcar (lambda (clause) (if (eq (car clause) t) (cons '(t) (cdr clause)) clause)) clauses)
         (t (%no-clause 'ecase ,value ',(mapcar #'car clauses)))))))

(defmacro ccase (key &rest clauses)
  `(ecase ,key ,@clauses))

(defmacro typecase (key &rest clauses)
  (let ((value (gensym)))
    `(let ((,value ,key))
       (cond ,@(mapcar (lambda (clause)
                         `(,(or (eq (car clause) 'otherwise) `(typep ,value ',(car clause))) nil ,@(cdr clause)))
                       clauses)))))

(defmacro etypecase (key &rest clauses)
  (let ((value (gensym)))
    `(let ((,value ,key))
       (typecase ,value ,@clauses (t (%no-clause 'etypecase ,value ',(mapcar #'car clauses)))))))

(defmacro ctypecase (key &rest clauses)
  `(etypecase ,key ,@clauses))

(defun %no-clause (operator value choices)
  (error 'type-error :datum value :expected-type choices
                     :message (format nil "`~(~a~)` has no clause for `~s`, only for ~{`~s`~^, ~}" operator value choices)))

(defun complement (function)
  (lambda (&rest arguments) (not (apply function arguments))))

(defun constantly (value)
  (lambda (&rest arguments) value))

(defun constantp (form &optional environment)
  (if (consp form) (eq (car form) 'quote) (%constant-p form)))

(defun macro-function (name &optional environment)
  (and name (%macro-p name) (lambda (form environment) (values (macroexpand-1 form)))))

(defun special-operator-p (name)
  (and (member name '(block catch eval-when flet function go if labels let let* load-time-value locally macrolet
                      multiple-value-call multiple-value-prog1 progn progv quote return-from setq symbol-macrolet
                      tagbody the throw unwind-protect))
       t))

(defun compile (name &optional definition)
  (let ((function (if definition (coerce definition 'function) (fdefinition name))))
    (values (if name (%set-function name function) function) nil nil)))

(defun compiled-function-p (value)
  (functionp value))

(defmacro load-time-value (form &optional read-only)
  `',(eval form))

(defmacro time (form)
  form)

(defmacro with-compilation-unit (options &body body)
  `(progn ,@body))

(defmacro without-package-locks (&body body)
  `(progn ,@body))

(defmacro define-symbol-macro (name expansion)
  `(%set-symbol-macro ',name ',expansion))

(defmacro define-compiler-macro (name lambda-list &body body)
  `',name)

(defmacro define-modify-macro (name lambda-list function &optional documentation)
  (let ((rest (member '&rest lambda-list)))
    `(defmacro ,name (%place ,@lambda-list)
       (list* '%modify %place ',function
              ,@(mapcar (lambda (parameter) (if (consp parameter) (car parameter) parameter))
                        (remove '&optional (ldiff lambda-list rest)))
              ,(second rest)))))

(defmacro defsetf (name setter &rest more)
  `(progn ,(if (and setter (symbolp setter))
               `(defmacro ,(%related 'setf-macro name) (value &rest arguments) (append '(,setter) arguments (list value)))
               `(defmacro ,(%related 'setf-macro name) (,(caar more) ,@setter) ,@(cdr more)))
          ',name))

(defmacro deftype (name lambda-list &body body)
  `(progn (setf (get ',name '%type) (%macro-lambda ,name ,lambda-list ,@body)) ',name))

(defun %expand-type (type)
  ;; What a type means that is not the name of a class. An unknown type is the empty one.
  (destructuring-bind (name &rest parts) (if (consp type) type (list type))
    (let ((bits (and (integerp (car parts)) (car parts))))
      (case name
        (atom '(not cons))
        (bit '(integer 0 1))
        (mod `(integer 0 (,bits)))
        (unsigned-byte `(integer 0 ,(if bits (list (ash 1 bits)) '*)))
        (signed-byte (if bits `(integer ,(- (ash 1 (1- bits))) (,(ash 1 (1- bits)))) 'integer))
        (short-float `(single-float ,@parts))
        (long-float `(double-float ,@parts))
        ((simple-string base-string simple-base-string) 'string)
        ((simple-vector bit-vector simple-bit-vector) '(and vector (not string)))
        (simple-array 'array)
        ((standard-char base-char) 'character)
        ((compiled-function generic-function) 'function)
        (t (and (symbolp name) (get name '%type) (funcall (get name '%type) (cons name parts))))))))

(defun subtypep (type other &optional environment)
  (let* ((class (%find-class type))
         (samples (list nil t :a 'a 0 (ash 1 70) 1/2 1.0 1d0 #\a '(a) "" #() #2a() #'car (make-hash-table)))
         (members (remove-if-not (lambda (sample) (typep sample type)) samples)))
    (values (cond ((or (null type) (eq other t) (equal type other)) t)
                  (class (typep (%new class) other))
                  (t (and members (every (lambda (sample) (typep sample other)) members))))
            (and (symbolp type) (symbolp other)))))

(defun coerce (value type)
  (case (if (consp type) (car type) type)
    ((t) value)
    (float (float value))
    ((single-float short-float) (float value 1.0))
    ((double-float long-float) (float value 1d0))
    (character (character value))
    (complex (if (complexp value) value (complex value)))
    (function (if (functionp value) value (eval `(function ,value))))
    (t (cond ((typep value type) value)
             ((subtypep type 'number)
              (error 'type-error :datum value :expected-type type
                                 :message (format nil "`coerce` cannot make `~s` into the type `~(~s~)`: use `round` for a number, or `parse-integer` for a string"
                                                  value type)))
             (t (%as-sequence value type))))))

(defmacro declaim (&rest declarations)
  `(progn ,@(mapcar (lambda (declaration) `(proclaim ',declaration)) declarations)))

(defun proclaim (declaration)
  (when (eq (car declaration) 'special)
    (dolist (name (cdr declaration)) (eval `(defvar ,name)))))

(defun (setf documentation) (text thing kind)
  text)

(defmacro in-package (name)
  '*package*)

(defmacro defpackage (name &rest options)
  `(make-package ',name))

(defun make-package (name &key nicknames use)
  (let ((package (intern (string name) :keyword)))
    (setf (get package '%package) t)
    package))

(defun find-package (name)
  (let ((package (intern (string name) :keyword)))
    (case package
      ((:cl-user :common-lisp-user) :common-lisp-user)
      ((:cl :common-lisp) :common-lisp)
      (t (and (or (eq package :keyword) (get package '%package)) package)))))

(defun package-name (package)
  (string (find-package package)))

(defun symbol-package (symbol)
  (cond ((keywordp symbol) :keyword) ((%interned-p symbol) :common-lisp-user)))

(defun find-symbol (name &optional (package *package*))
  (values (intern name package) :internal))

(defun use-package (packages &optional package)
  t)

(defun export (symbols &optional package)
  t)

(defun import (symbols &optional package)
  t)

(defun shadow (symbols &optional package)
  t)

(defun unintern (symbol &optional package)
  t)

(defun gentemp (&optional (prefix "T") package)
  (intern (symbol-name (gensym prefix))))

(defun copy-symbol (symbol &optional properties)
  (make-symbol (symbol-name symbol)))

(defun provide (name)
  (pushnew (string name) *modules* :test #'string=)
  t)

(defun require (name &optional files)
  (cond ((member (string name) *modules* :test #'string-equal) nil)
        (files (mapc #'load (if (listp files) files (list files))))
        (t (%warn (format nil "`require` cannot fetch `~(~a~)`, so the file goes on without it" name)))))

(defun gc (&key full)
  nil)

(defun quit (&key code unix-status abort)
  (let ((status (or code unix-status 0)))
    (if (eql status 0) (%quit) (%fail (format nil "the program ended with status ~a" status)))))

(defun exit (&key code abort)
  (quit :code code))

(defun lisp-implementation-type ()
  "mindfield")

(defun lisp-implementation-version ()
  nil)

(defun machine-instance ()
  nil)

(defun software-type ()
  nil)

(defun room (&optional detail)
  (values))

(defun get-internal-run-time ()
  (get-internal-real-time))

(defun get-universal-time ()
  (+ (%unix-time) 2208988800))

(defun get-decoded-time ()
  (decode-universal-time (get-universal-time)))

(defun %month-lengths (year)
  (let ((leap (and (zerop (mod year 4)) (or (plusp (mod year 100)) (zerop (mod year 400))))))
    (list 31 (if leap 29 28) 31 30 31 30 31 31 30 31 30 31)))

;; The calendar repeats every 400 years, which are 146,097 days.
(defun decode-universal-time (time &optional zone)
  (multiple-value-bind (days seconds) (floor (- time (* 3600 (or zone 0))) 86400)
    (loop with weekday = (mod days 7)
          for year from (+ 1900 (* 400 (floor (shiftf days (mod days 146097)) 146097)))
          do (loop for month from 1
                   for length in (%month-lengths year)
                   when (< days length)
                     do (return-from decode-universal-time
                          (values (mod seconds 60) (mod (floor seconds 60) 60) (floor seconds 3600)
                                  (1+ days) month year weekday nil (or zone 0)))
                   do (decf days length)))))

(defun encode-universal-time (second minute hour day month year &optional zone)
  (let ((days (+ (* 146097 (floor (- year 1900) 400))
                 (loop for earlier below (mod (- year 1900) 400) sum (reduce #'+ (%month-lengths (+ 1900 earlier))))
                 (reduce #'+ (%month-lengths year) :end (1- month))
                 (1- day))))
    (+ second (* 60 (+ minute (* 60 (+ hour (or zone 0) (* 24 days))))))))
