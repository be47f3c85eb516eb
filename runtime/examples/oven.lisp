;;; The module of oven.rs, in Lisp: an oven that takes time to bake a dish.

(defstruct oven busy seconds (baked 0))

(defun oven-create (model)
  (declare (ignore model))
  (chunk-type bake dish)
  (make-oven))

(defun oven-reset (oven)
  (setf (oven-busy oven) nil (oven-baked oven) 0)
  (format t "The oven is cold.~%"))

(defun oven-params (oven parameter)
  (if (consp parameter)
      (setf (oven-seconds oven) (cdr parameter))
      (oven-seconds oven)))

(defun oven-query (oven buffer query value)
  (declare (ignore buffer))
  (case query
    (state (case value (busy (oven-busy oven)) (free (not (oven-busy oven)))))
    (used (eq value (plusp (oven-baked oven))))))

(defun dish-of (request)
  (spec-slot-value (first (chunk-spec-slot-spec request 'dish))))

(defun oven-request (oven buffer request)
  (declare (ignore buffer))
  (setf (oven-busy oven) t)
  (schedule-event-relative (oven-seconds oven) 'baked
                           :module 'oven :destination 'oven :output 'low :params (list (dish-of request))))

(defun oven-warning (oven buffer request)
  (declare (ignore oven buffer))
  (format t "An order for ~a is coming.~%" (dish-of request)))

(defun baked (oven dish)
  (setf (oven-busy oven) nil)
  (incf (oven-baked oven))
  (schedule-set-buffer-chunk 'oven (list 'dish dish) 0 :module 'oven))

(define-module oven
  ((define-buffer oven :queries (used)))
  ((define-parameter :bake-time :default-value 2 :valid-test (lambda (it) (and (realp it) (plusp it)))
                     :warning "a number above 0" :documentation "How long a dish takes, in seconds."))
  :version "1" :documentation "Bakes a dish."
  :creation oven-create :reset oven-reset :params oven-params :query oven-query :request oven-request
  :warning oven-warning
  :run-start (lambda (oven) (format t "The kitchen opens with ~a baked.~%" (oven-baked oven)))
  :run-end (lambda (oven) (format t "The kitchen closes with ~a baked.~%" (oven-baked oven))))
