;;; Sets, trees, and the rarer functions on lists, sequences, arrays, characters and numbers.
;;; The results of the set functions are in the order that SBCL gives.

(defun %absent (items others key options)
  ;; The items that are not among the others, last first.
  (let ((found nil))
    (dolist (item items found)
      (unless (apply #'member (if key (funcall key item) item) others options) (push item found)))))

(defun union (a b &rest options &key key test test-not)
  (when (< (length a) (length b)) (rotatef a b))
  (nconc (%absent a b key options) b))

(defun intersection (a b &rest options &key key test test-not)
  (let ((found nil))
    (dolist (item a found)
      (when (apply #'member (if key (funcall key item) item) b options) (push item found)))))

(defun set-difference (a b &rest options &key key test test-not)
  (if b (%absent a b key options) a))

(defun set-exclusive-or (a b &rest options &key key test test-not)
  (nconc (%absent b a key options) (%absent a b key options)))

(defun subsetp (a b &rest options &key key test test-not)
  (null (%absent a b key options)))

(defun nunion (a b &rest options)
  (apply #'union a b options))

(defun nintersection (a b &rest options)
  (apply #'intersection a b options))

(defun nset-difference (a b &rest options)
  (apply #'set-difference a b options))

(defun nset-exclusive-or (a b &rest options)
  (apply #'set-exclusive-or a b options))

(defun acons (key value alist)
  (cons (cons key value) alist))

(defun pairlis (keys values &optional alist)
  (revappend (mapcar #'cons keys values) alist))

(defun copy-alist (alist)
  (mapcar (lambda (pair) (if (consp pair) (cons (car pair) (cdr pair)) pair)) alist))

(defun revappend (list tail)
  (nconc (reverse list) tail))

(defun nreconc (list tail)
  (nconc (nreverse list) tail))

(defun tailp (tail list)
  (loop (cond ((eql list tail) (return t)) ((atom list) (return nil))) (pop list)))

(defun ldiff (list tail)
  (loop for rest on list
        until (eql rest tail)
        collect (car rest) into kept
        finally (return (if (eql rest tail) kept (nconc kept rest)))))

(defun %rebuild (tree replacement)
  ;; A copy of a tree. REPLACEMENT gives a list of what stands for a subtree, or nil to go into it.
  (when (consp tree) (last tree)) ; Refuses a circular list.
  (let* ((head (list nil)) (last head))
    (loop (let ((new (funcall replacement tree)))
            (when (or new (atom tree))
              (rplacd last (if new (car new) tree))
              (return (cdr head)))
            (setq last (cdr (rplacd last (list (%rebuild (pop tree) replacement)))))))))

(defun copy-tree (tree)
  (%rebuild tree (constantly nil)))

(defun subst (new old tree &rest options &key key test test-not)
  (%rebuild tree (lambda (part) (and (apply #'member old (list part) options) (list new)))))

(defun subst-if (new predicate tree &key key)
  (%rebuild tree (lambda (part) (and (member-if predicate (list part) :key key) (list new)))))

(defun subst-if-not (new predicate tree &key key)
  (subst-if new (complement predicate) tree :key key))

(defun sublis (alist tree &key key test test-not)
  (%rebuild tree (lambda (part)
                   (let ((pair (assoc (if key (funcall key part) part) alist :test test :test-not test-not)))
                     (and pair (list (cdr pair)))))))

(defun %in-place (tree copy)
  (if (and (consp tree) (consp copy)) (rplacd (rplaca tree (car copy)) (cdr copy)) copy))

(defun nsubst (new old tree &rest options)
  (%in-place tree (apply #'subst new old tree options)))

(defun nsubst-if (new predicate tree &key key)
  (%in-place tree (subst-if new predicate tree :key key)))

(defun nsublis (alist tree &rest options)
  (%in-place tree (apply #'sublis alist tree options)))

(defun tree-equal (a b &key (test #'eql))
  (loop (cond ((and (atom a) (atom b)) (return (and (funcall test a b) t)))
              ((or (atom a) (atom b) (not (tree-equal (pop a) (pop b) :test test))) (return nil)))))

(defun get-properties (plist indicators)
  (loop for rest on plist by #'cddr
        when (member (car rest) indicators) return (values (car rest) (cadr rest) rest)
        finally (return (values nil nil nil))))

(defun %without-property (plist indicator)
  (loop for (key value) on plist by #'cddr unless (eql key indicator) collect key and collect value))

(defmacro remf (place indicator)
  (let ((key (gensym)))
    `(let ((,key ,indicator))
       (when (%property-tail ,place ,key) (%modify ,place %without-property ,key) t))))

(defun remprop (symbol indicator)
  (remf (symbol-plist symbol) indicator))

(defun (setf subseq) (new sequence start &optional end)
  (replace sequence new :start1 start :end1 end)
  new)

(defun map-into (result function &rest sequences)
  (replace result (if sequences
                      (apply #'map 'list function sequences)
                      (loop repeat (length result) collect (funcall function)))))

(defun make-sequence (type size &key (initial-element nil given))
  (cond ((typep "" type) (if (typep #() type) (make-array size :initial-element (if given initial-element 0))
                             (make-string size :initial-element (or initial-element #\Nul))))
        ((typep '(a) type) (make-list size :initial-element initial-element))
        (t (make-array size :initial-element (if given initial-element 0)))))

(defun make-string (size &key (initial-element #\Nul) element-type)
  (make-array size :element-type 'character :initial-element initial-element))

(defun nstring-upcase (string &rest bounds)
  (replace string (apply #'string-upcase string bounds)))

(defun nstring-downcase (string &rest bounds)
  (replace string (apply #'string-downcase string bounds)))

(defun nstring-capitalize (string &rest bounds)
  (replace string (apply #'string-capitalize string bounds)))

(defun simple-string-p (value)
  (stringp value))

(defun simple-vector-p (value)
  (and (vectorp value) (not (stringp value)) (not (array-has-fill-pointer-p value))))

(defun character (designator)
  (let ((text (string designator)))
    (if (= (length text) 1) (char text 0) (error "`~s` is not one character" designator))))

(defun char-int (character)
  (char-code character))

(defun both-case-p (character)
  (char/= (char-upcase character) (char-downcase character)))

(defun standard-char-p (character)
  (or (eql character #\Newline) (<= 32 (char-code character) 126)))

(defun adjustable-array-p (array)
  (arrayp array))

(defun array-element-type (array)
  (if (stringp array) 'character t))

(defun adjust-array (array dimensions &rest options &key (initial-contents nil given) fill-pointer &allow-other-keys)
  (let ((new (apply #'make-array dimensions
                    :element-type (array-element-type array)
                    :fill-pointer (or fill-pointer (and (array-has-fill-pointer-p array) (fill-pointer array)))
                    options)))
    (labels ((copy (lengths subscripts)
               (if lengths
                   (dotimes (index (car lengths)) (copy (cdr lengths) (append subscripts (list index))))
                   (setf (apply #'aref new subscripts) (apply #'aref array subscripts)))))
      (unless given (copy (mapcar #'min (array-dimensions array) (array-dimensions new)) nil)))
    (%become array new)))

(defun (setf apply) (value function &rest arguments)
  (unless (eq function #'aref) (error "`setf` of `apply` works only with `aref`"))
  (apply #'(setf aref) value (apply #'list* arguments)))

(defun %read-array (rank contents)
  (unless (< rank 128) (error "an array cannot have ~d dimensions" rank))
  (make-array (loop repeat rank for row = contents then (and (plusp (length row)) (elt row 0)) collect (length row))
              :initial-contents contents))

(defun maphash (function table)
  (dotimes (position (%table-extent table))
    (multiple-value-bind (found key value) (%table-entry table position)
      (when found (funcall function key value)))))

(defun hash-table-size (table)
  (max 7 (hash-table-count table)))

(defmacro with-hash-table-iterator ((name table) &body body)
  (let ((entries (gensym)))
    `(let ((,entries (%table-entries ,table)))
       (flet ((,name () (and ,entries (values t (caar ,entries) (cdr (pop ,entries))))))
         ,@body))))

(defun %float-quotient (rounding number divisor)
  (multiple-value-bind (quotient remainder) (funcall rounding number divisor)
    (values (float quotient (if (floatp remainder) remainder 1.0)) remainder)))

(defun ffloor (number &optional (divisor 1))
  (%float-quotient #'floor number divisor))

(defun fceiling (number &optional (divisor 1))
  (%float-quotient #'ceiling number divisor))

(defun ftruncate (number &optional (divisor 1))
  (%float-quotient #'truncate number divisor))

(defun fround (number &optional (divisor 1))
  (%float-quotient #'round number divisor))

(defun rationalize (number)
  ;; The first convergent of the continued fraction that rounds to the same float.
  (if (floatp number)
      (loop with rest = (rational number) and above = 1 and below = 0 and last-above = 0 and last-below = 1
            for whole = (floor rest)
            do (psetq above (+ (* whole above) last-above) last-above above
                      below (+ (* whole below) last-below) last-below below)
            when (= (float (/ above below) number) number) return (/ above below)
            do (setq rest (/ (- rest whole))))
      number))

(defun float-sign (float &optional (magnitude (float 1 float)))
  (if (or (minusp float) (eql float (- (abs float)))) (- (abs magnitude)) (abs magnitude)))

(defun float-digits (float)
  (if (typep float 'double-float) 53 24))

(defun scale-float (float power)
  (float (* (rational float) (expt 2 power)) float))

(defun conjugate (number)
  (if (complexp number) (complex (realpart number) (- (imagpart number))) number))

(defun phase (number)
  (atan (if (complexp number) (imagpart number) 0) (realpart number)))

(defun cis (radians)
  (complex (cos radians) (sin radians)))

(defun logbitp (index integer)
  (oddp (ash integer (- index))))

(defun logtest (a b)
  (/= 0 (logand a b)))

(defun logandc2 (a b)
  (logand a (lognot b)))

(defun byte (size position)
  (cons size position))

(defun ldb (byte integer)
  (logand (ash integer (- (cdr byte))) (1- (ash 1 (car byte)))))

(defun dpb (new byte integer)
  (logxor integer (ash (ldb (cons (car byte) 0) (logxor new (ldb byte integer))) (cdr byte))))
