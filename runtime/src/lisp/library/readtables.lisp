;;; Readtables, and the reader that follows one that has been changed. The standard syntax is read in Rust.
;;;
;;; A readtable is (:readtable CHANGES). A change is (:case . CASE), (CHARACTER . :whitespace), (CHARACTER . :constituent),
;;; (CHARACTER FUNCTION NON-TERMINATING), or ((CHARACTER . SUB-CHARACTER) . FUNCTION). The newest comes first.

(defun readtablep (value)
  (and (consp value) (eq (car value) :readtable)))

(defun copy-readtable (&optional (from *readtable*) to)
  (let ((copy (or to (list :readtable nil))))
    (setf (second copy) (second from))
    copy))

(defun %change-syntax (table key meaning)
  (push (cons key meaning) (second table))
  t)

(defun readtable-case (table)
  (or (cdr (assoc :case (second table))) :upcase))

(defun (setf readtable-case) (case table)
  (%change-syntax table :case (ecase case ((:upcase :downcase :preserve :invert) case)))
  case)

(defun %syntax (character table)
  (or (cdr (assoc character (second table)))
      (case character
        ((#\Space #\Tab #\Newline #\Return #\Page) :whitespace)
        (#\( (list (lambda (stream character) (read-delimited-list #\) stream)) nil))
        (#\) (list (lambda (stream character) (error 'reader-error :message (format nil "`~a` closes nothing" character))) nil))
        (#\' (list (lambda (stream character) (list 'quote (read stream))) nil))
        (#\` (list (lambda (stream character) (list (car (%read-from-string "`a" 0 nil)) (read stream))) nil))
        (#\, (list #'%read-comma nil))
        (#\; (list (lambda (stream character) (read-line stream nil) (values)) nil))
        (#\" (list #'%read-string nil))
        (#\# (list #'%read-dispatch t))
        (t :constituent))))

(defun set-macro-character (character function &optional non-terminating (table *readtable*))
  (%change-syntax table character (list function non-terminating)))

(defun get-macro-character (character &optional (table *readtable*))
  (let ((syntax (%syntax character table)))
    (if (consp syntax) (values-list syntax) (values nil nil))))

(defun set-syntax-from-char (to from &optional (table *readtable*) from-table)
  (%change-syntax table to (%syntax from from-table)))

(defun make-dispatch-macro-character (character &optional non-terminating (table *readtable*))
  (set-macro-character character #'%read-dispatch non-terminating table))

(defun set-dispatch-macro-character (character sub-character function &optional (table *readtable*))
  (%change-syntax table (cons character (char-upcase sub-character)) function))

(defun get-dispatch-macro-character (character sub-character &optional (table *readtable*))
  (cdr (assoc (cons character (char-upcase sub-character)) (second table) :test #'equal)))

(defun %read-comma (stream character)
  (let ((splices (and (find (peek-char nil stream) "@.") (read-char stream))))
    (list (caaadr (%read-from-string (if splices "`(,@a)" "`(,a)") 0 nil)) (read stream))))

(defun %read-string (stream closer)
  (coerce (loop for character = (read-char stream)
                until (char= character closer)
                collect (if (char= character #\\) (read-char stream) character))
          'string))

(defun %read-dispatch (stream character)
  (let* ((start (1- (file-position stream)))
         (digits (loop while (digit-char-p (peek-char nil stream)) collect (read-char stream)))
         (sub-character (read-char stream))
         (function (get-dispatch-macro-character character sub-character)))
    (flet ((as-standard (text)
             (values (%read-from-string text 0 nil))))
      (cond (function (funcall function stream sub-character (and digits (parse-integer (coerce digits 'string)))))
            ((char/= character #\#) (error 'reader-error :message (format nil "`~a~a` has no meaning" character sub-character)))
            (t (case (char-upcase sub-character)
                 (#\' (list 'function (read stream)))
                 (#\( (coerce (read-delimited-list #\) stream) 'vector))
                 (#\. (let ((form (read stream)))
                        (cond (*read-suppress* nil) (*read-eval* (eval form)) (t (as-standard "#.nil")))))
                 ((#\+ #\-) (if (as-standard (format nil "#~a~s t nil" sub-character (read stream)))
                                (read stream)
                                (let ((*read-suppress* t)) (read stream) (values))))
                 (#\| (loop with depth = 1
                            for pair = (list (read-char stream) (peek-char nil stream))
                            do (cond ((equal pair '(#\| #\#)) (read-char stream) (decf depth))
                                     ((equal pair '(#\# #\|)) (read-char stream) (incf depth)))
                            until (zerop depth))
                      (values))
                 (#\\ (as-standard (format nil "#\\~a~a" (read-char stream) (%token-text stream))))
                 ((#\: #\* #\B #\O #\X #\R) (as-standard (format nil "#~{~a~}~a~a" digits sub-character (%token-text stream))))
                 (t (file-position stream start)
                    (values (%read stream)))))))))

(defun %token-text (stream)
  ;; A word as the standard reader would need it written.
  (with-output-to-string (text)
    (loop with barred = nil
          for character = (read-char stream barred)
          for syntax = (and character (%syntax character *readtable*))
          while character
          do (cond ((char= character #\\) (format text "\\~a" (read-char stream)))
                   ((char= character #\|) (setq barred (not barred)) (write-char character text))
                   (barred (write-char character text))
                   ((or (eq syntax :whitespace) (and (consp syntax) (not (second syntax))))
                    (unread-char character stream)
                    (return))
                   (t (format text "~:[\\~;~]~a" (eq (%syntax character nil) :constituent) character))))))

(defun %token (text)
  (let ((value (%read-from-string text 0 nil)) (case (readtable-case *readtable*)))
    (if (or (eq case :upcase) (not (symbolp value)) (find-if (lambda (it) (find it "|\\")) text))
        value
        (let ((name (subseq text (1+ (or (position #\: text :from-end t) -1)))))
          (values (intern (cond ((eq case :preserve) name)
                                ((or (eq case :downcase) (notany #'lower-case-p name)) (string-downcase name))
                                ((notany #'upper-case-p name) (string-upcase name))
                                (t name))
                          (if (keywordp value) :keyword *package*)))))))

(defun %read-item (stream closer)
  ;; The next datum and T, or else NIL and what came first: :close, :dot, or NIL for the end.
  (loop for character = (read-char stream nil)
        for syntax = (and character (%syntax character *readtable*))
        do (cond ((null character) (return (values nil nil)))
                 ((eql character closer) (return (values nil :close)))
                 ((consp syntax) (let ((values (multiple-value-list (funcall (first syntax) stream character))))
                                   (when values (return (values (first values) t)))))
                 ((eq syntax :constituent)
                  (unread-char character stream)
                  (let ((text (%token-text stream)))
                    (return (cond ((and closer (string= text ".")) (values nil :dot))
                                  (t (values (and (not *read-suppress*) (%token text)) t)))))))))

(defun read-delimited-list (closer &optional stream recursive-p)
  (loop with items = nil and tail = nil
        do (multiple-value-bind (item found) (%read-item stream closer)
             (ecase found
               ((t) (push item items))
               (:dot (setq tail (read stream)))
               (:close (return (revappend items tail)))
               ((nil) (error 'end-of-file :message (format nil "the text ends before a `~a`" closer)))))))

(defun read-preserving-whitespace (&optional stream (eof-error-p t) eof-value recursive-p)
  (multiple-value-bind (value found) (%read-item stream nil)
    (if found value (%at-end eof-error-p eof-value))))

(defun %read-with-table (stream)
  ;; As %READ.
  (multiple-value-prog1 (%read-item stream nil)
    (let ((next (peek-char nil stream nil)))
      (when (and next (eq (%syntax next *readtable*) :whitespace)) (read-char stream)))))
